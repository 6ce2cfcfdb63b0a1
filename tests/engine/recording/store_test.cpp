#include "engine/recording/store/store_rows.h"
#include "tests/support/engine/served_engine.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"
#include "tests/support/waiting.h"

#include <QDirIterator>

#include <filesystem>
#include <fstream>
#include <ranges>
#include <set>

using namespace tidemark;
using namespace tidemark::test;
namespace fs = std::filesystem;

namespace {

constexpr Time simulatorsStart = std::chrono::sys_days(2026y / 1 / 1);

EngineSettings withAnalysis(bool onGpu = false)
{
    EngineSettings settings{onGpu ? BackendChoice::Cuda : BackendChoice::Cpu};
    settings.expiry = 2h;
    settings.prediction = {.forecast = true,
                           .horizon = 1h,
                           .stationForecast = true,
                           .stationHorizon = 1h,
                           .checks = true,
                           .limits = {},
                           .flags = true,
                           .rules = {"p99 > 20 for 30m"},
                           .predictor = {},
                           .every = {}};
    return settings;
}

EngineSettings plain()
{
    return {BackendChoice::Cpu};
}

SourceSpec ocean(Duration until)
{
    SourceSpec spec = fullSpeed({"sim:ocean?stations=30"});
    spec.to = simulatorsStart + until;
    return spec;
}

Rows lastOf(const Rows& rows, std::size_t count)
{
    return {rows.end() - static_cast<std::ptrdiff_t>(std::min(count, rows.size())), rows.end()};
}

std::uintmax_t bytesIn(const std::string& folder)
{
    std::uintmax_t bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
        bytes += file.file_size();
    }
    return bytes;
}

void overwrite(const fs::path& file, std::uintmax_t offset, std::size_t zeros)
{
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    stream.seekp(static_cast<std::streamoff>(offset))
        .write(std::string(zeros, '\0').data(), static_cast<std::streamsize>(zeros));
}

} // namespace

class StoreTest : public QObject {
    Q_OBJECT

private slots:
    void init() { m_store = m_folder.path(QString("store%1").arg(++m_stores)); }

    void runsThatGoOnGiveTheRowsOfAnUnbrokenOne_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<bool>("hasChannels");
        QTest::newRow("cpu") << false << false;
        QTest::newRow("cpu, channels") << false << true;
        QTest::newRow("cuda") << true << false;
        QTest::newRow("cuda, channels") << true << true;
    }

    void runsThatGoOnGiveTheRowsOfAnUnbrokenOne()
    {
        QFETCH(const bool, onGpu);
        QFETCH(const bool, hasChannels);
        NEED_GPU_IF(onGpu);
        const auto until = [hasChannels](Duration length) {
            SourceSpec spec = ocean(length);
            spec.columns.variables = hasChannels ? ColumnNames{"WTMP", "PRES"} : ColumnNames();
            spec.columns.group = hasChannels ? "region" : "";
            return spec;
        };
        Rows rows;
        for (const Duration length : {5h, 5h, 31h, 60h}) {
            ServedEngine served(m_store, withAnalysis(onGpu), {until(length)}, {{}, 64 << 20});
            QCOMPARE(served.finish().error, "");
            QVERIFY(served.messages.empty());
            std::ranges::copy(served.log.inOrder, std::back_inserter(rows));
        }
        const ChannelLog unbroken = runOf(withAnalysis(), until(60h)).log;
        QVERIFY(unbroken.inOrder.size() > 10'000 && !unbroken.alerts.empty());
        QVERIFY(rows == unbroken.inOrder);

        ChannelLog replay = runOf(withAnalysis(), fullSpeed({m_store})).log;
        QVERIFY(replay.inOrder == unbroken.inOrder);
        QCOMPARE(std::erase_if(replay.alerts,
                               [](const std::string& alert) { return alert.find("downtime") != std::string::npos; }),
                 3U);
        QVERIFY(std::ranges::is_permutation(replay.alerts, unbroken.alerts));
    }

    void aPredictorGoesOnWithItsState()
    {
        EngineSettings settings = plain();
        settings.prediction.predictor = m_folder.write(
            "count.cu", "TIDEMARK_OUTPUTS(runs); struct Predictor { float runs; __device__ void predict(const Fleet&, "
                        "Outputs& out) { out.runs = ++runs; } };");
        ServedEngine(m_store, settings, {ocean(1h)}).finish();
        ServedEngine served(m_store, settings, {ocean(2h)});
        const std::uint64_t updates = served.finish().updates;
        QVERIFY(served.log.inOrder.size() < updates);
        QVERIFY(served.log.inOrder.back().ends_with(fmt::format(" {}", updates)));
    }

    /// A restart must not make a forecast start over that only the replay has.
    void aReplayMayHaveAnAnalysisOfItsOwn()
    {
        EngineSettings settings = plain();
        settings.expiry = withAnalysis().expiry;
        for (const Duration length : {9h, 20h}) {
            ServedEngine(m_store, settings, {ocean(length)}).finish();
        }
        QVERIFY(runOf(withAnalysis(), fullSpeed({m_store})).log.inOrder ==
                runOf(withAnalysis(), ocean(20h)).log.inOrder);
    }

    void aRestartWithOtherSettingsReplaysAsItRan()
    {
        EngineSettings settings = plain();
        Rows rows;
        for (const Duration length : {9h, 20h}) {
            ServedEngine served(m_store, settings, {ocean(length)});
            served.finish();
            std::ranges::copy(served.log.inOrder, std::back_inserter(rows));
            settings.expiry = 4min;
        }
        QVERIFY(rows != runOf(plain(), ocean(20h)).log.inOrder);
        QVERIFY(rows == runOf(plain(), fullSpeed({m_store})).log.inOrder);
    }

    void whatIsKeptReplaysExactly_data()
    {
        QTest::addColumn<bool>("bySize");
        QTest::newRow("size") << true;
        QTest::newRow("age") << false;
    }

    void whatIsKeptReplaysExactly()
    {
        QFETCH(const bool, bySize);
        const KeepLimit limit = bySize ? KeepLimit{{}, 2 << 20} : KeepLimit{5 * 24h, {}};
        for (const Duration length : {20 * 24h, 40 * 24h}) {
            ServedEngine(m_store, withAnalysis(), {ocean(length)}, limit).finish();
        }
        const Rows unbroken = runOf(withAnalysis(), ocean(40 * 24h)).log.inOrder;
        const PlainRun replay = runOf(withAnalysis(), fullSpeed({m_store}));
        const Rows& kept = replay.log.inOrder;
        QVERIFY(kept.size() > unbroken.size() / 9 && kept.size() < unbroken.size() / 2);
        QVERIFY(kept == lastOf(unbroken, kept.size()));
        QCOMPARE(replay.source.info.totalUpdates, kept.size());
        QVERIFY(replay.source.messages.size() == 1 && replay.source.messages[0].find("--expire") != std::string::npos);
        QVERIFY(bySize ? bytesIn(m_store) <= limit.bytes
                       : elapsed(replay.source.info.span->first, replay.source.info.span->last) >= limit.age);

        SourceSpec lastDay = fullSpeed({m_store});
        lastDay.from = simulatorsStart + 39 * 24h;
        const Rows sought = runOf(withAnalysis(), lastDay).log.inOrder;
        QVERIFY(sought.size() > 4000 && sought.size() < 4500 && sought == lastOf(unbroken, sought.size()));
    }

    void aWrongClockDoesNotEmptyTheStore()
    {
        for (int day = 1; const char* const year : {"2026", "2026", "2099", "2099"}) {
            const QByteArray row = year + QByteArray("-01-0") + QByteArray::number(day) + ",a,1\n";
            const std::string input = m_folder.write(QString("day%1.csv").arg(day++), "time,station,value\n" + row);
            ServedEngine(m_store, plain(), {fullSpeed({input})}, {30 * 24h, {}}).finish();
        }
        QCOMPARE(runOf(plain(), fullSpeed({m_store})).log.inOrder.size(), 4U);
    }

    void aFolderWithOtherFilesIsNotMadeAStore()
    {
        fs::create_directory(m_store);
        std::ofstream(m_store + "/buoys.csv") << "a,1\n";
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, StoreLock{m_store});
        QVERIFY(!isStore(m_store));
    }

    void eachSegmentPlaysByItself()
    {
        ServedEngine(m_store, plain(), {ocean(20 * 24h)}, {{}, 8 << 20}).finish();
        Rows rows;
        for (const std::uint64_t number : segmentNumbers(m_store)) {
            std::ranges::copy(runOf(plain(), fullSpeed({segmentPath(m_store, number)})).log.inOrder,
                              std::back_inserter(rows));
        }
        QVERIFY(segmentNumbers(m_store).size() > 1);
        QVERIFY(rows == runOf(plain(), ocean(20 * 24h)).log.inOrder);
    }

    void itIsReadWhileItIsWrittenAndItsOldestPartIsDropped()
    {
        SourceSpec spec = fullSpeed({"sim:ocean?stations=30"});
        spec.speed = 2e6;
        ServedEngine served(m_store, plain(), {spec}, {{}, 512 << 10});
        QTRY_VERIFY(served.store().segments > 0 && segmentNumbers(m_store).front() > 1);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, StoreLock{m_store});

        ChannelLog log;
        Engine reader(plain(), {&log});
        SourceSpec slowly = fullSpeed({m_store});
        slowly.speed = 1000;
        const SourceId id = reader.addSource(slowly);
        QTRY_VERIFY(reader.sources().front().applied > 0);
        const std::uint64_t newest = segmentNumbers(m_store).back();
        QTRY_VERIFY(segmentNumbers(m_store).front() > newest);
        reader.setSpeed(id, maxSpeed);
        QVERIFY(reader.waitUntilDone(60s));
        served.stop();

        QCOMPARE(reader.totals().losses.dropped, 0U);
        QCOMPARE(log.inOrder.size(), reader.sources().front().info.totalUpdates);
        QVERIFY(!std::ranges::search(served.log.inOrder, log.inOrder).empty());
    }

    /// A power cut leaves the newest segment as of its last sync, with any part of what came after.
    void aPowerCutCostsOnlyTheLastCommit()
    {
        SourceSpec spec = ocean(72h);
        spec.speed = 2e5;
        ServedEngine(m_store, withAnalysis(), {spec}).finish();
        const Rows unbroken = runOf(withAnalysis(), ocean(80h)).log.inOrder;
        const std::uintmax_t size = fs::file_size(segmentPath(m_store, 1));
        std::set<std::uint64_t> commits;
        for (const int share : {3, 4, 5, 6, 7, 8, 9}) {
            const std::string copy = m_store + "-cut" + std::to_string(share);
            fs::copy(m_store, copy);
            fs::resize_file(segmentPath(copy, 1), size * share / 10);
            const std::uint64_t whole = StoreRows(copy).lastCommit()->counts.progress.updates;
            commits.insert(whole);

            // The last commit's own block is there, but one before it is not.
            const auto hasCommit = [&](std::uintmax_t bytes) {
                fs::copy_file(segmentPath(m_store, 1), segmentPath(copy, 1), fs::copy_options::overwrite_existing);
                fs::resize_file(segmentPath(copy, 1), bytes);
                return StoreRows(copy).lastCommit().value_or(StoreCommit()).counts.progress.updates >= whole;
            };
            const std::uintmax_t end =
                *std::ranges::partition_point(std::views::iota(std::uintmax_t{0}, size), std::not_fn(hasCommit));
            QVERIFY(hasCommit(end));
            overwrite(segmentPath(copy, 1), end - 2000, 512);
            QVERIFY(StoreRows(copy).lastCommit()->counts.progress.updates < whole);

            ServedEngine served(copy, withAnalysis(), {ocean(80h)});
            served.finish();
            QVERIFY(served.messages.empty());
            QVERIFY(runOf(withAnalysis(), fullSpeed({copy})).log.inOrder == unbroken);
        }
        QVERIFY(commits.size() > 3);
    }

    void damageCostsOnlyItsOwnPart()
    {
        for (const Duration length : {2 * 24h, 4 * 24h, 6 * 24h}) {
            ServedEngine(m_store, plain(), {ocean(length)}).finish();
        }
        const Rows unbroken = runOf(plain(), ocean(6 * 24h)).log.inOrder;
        for (const std::uint64_t number : {1, 2, 3}) { // Its start, its middle, and the index at its end.
            const fs::path segment = segmentPath(m_store, number);
            overwrite(segment, (fs::file_size(segment) - 4096) / 2 * (number - 1), 4096);
        }
        const PlainRun mended = runOf(plain(), fullSpeed({m_store}));
        QVERIFY(mended.log.inOrder == unbroken);
        QVERIFY(mended.source.messages.at(0).find("it is damaged") != std::string::npos);

        fs::remove(segmentPath(m_store, 2));
        const PlainRun rest = runOf(plain(), fullSpeed({m_store}));
        const std::size_t first = runOf(plain(), ocean(2 * 24h)).log.inOrder.size();
        const std::size_t second = runOf(plain(), ocean(4 * 24h)).log.inOrder.size();
        Rows expected = unbroken;
        expected.erase(expected.begin() + static_cast<std::ptrdiff_t>(first),
                       expected.begin() + static_cast<std::ptrdiff_t>(second));
        QVERIFY(rest.log.inOrder == expected);
        QCOMPARE(rest.source.losses.dropped, second - first);
    }

    void aStoreThatCannotBeReadIsLeftAsItIs()
    {
        ServedEngine(m_store, plain(), {ocean(1h)}).finish();
        overwrite(segmentPath(m_store, 1), 0, fs::file_size(segmentPath(m_store, 1)));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, ServedEngine(m_store, plain(), {ocean(2h)}));
        QCOMPARE(segmentNumbers(m_store), std::vector<std::uint64_t>{1});
    }

    void writingGoesOnAfterAFailure()
    {
        SourceSpec spec = fullSpeed({"sim:ocean?stations=30"});
        spec.speed = 1e5;
        ServedEngine served(m_store, plain(), {spec});
        QTRY_VERIFY(served.store().updates > 0);
        fs::remove_all(m_store);
        QTRY_VERIFY(!served.store().error.empty());
        QTRY_VERIFY(served.store().error.empty());
        const StoreStatus store = served.stop();

        const Rows replay = runOf(plain(), fullSpeed({m_store})).log.inOrder;
        QVERIFY(!replay.empty() && replay == lastOf(served.log.inOrder, replay.size()));
        QVERIFY(store.lost > 0);
        QCOMPARE(store.updates + store.lost, served.log.inOrder.size());
        QCOMPARE(
            std::ranges::count_if(served.log.alerts,
                                  [](const std::string& alert) { return alert.find(": store:") != std::string::npos; }),
            2);
    }

    void anotherInputGoesOnWithTheFleetOnlyIfItReadsTheSame_data()
    {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("row");
        QTest::newRow("the same") << QByteArray("temp (C)") << "" << "b 2 10,50";
        QTest::newRow("another unit") << QByteArray("temp (F)") << "" << "b 2 10,10";
        QTest::newRow("another column") << QByteArray("salinity") << "" << "b 1 50,50";
        QTest::newRow("other options") << QByteArray("temp (C)") << "temp (C)" << "b 1 50,50";
    }

    void anotherInputGoesOnWithTheFleetOnlyIfItReadsTheSame()
    {
        QFETCH(const QByteArray, header);
        QFETCH(const QString, value);
        QFETCH(const QString, row);
        const EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("0,100")};
        ServedEngine(m_store, settings,
                     {fullSpeed({m_folder.write("1.csv", "time,station,temp (C)\n2026-01-01,a,10\n")})})
            .finish();
        SourceSpec second = fullSpeed({m_folder.write("2.csv", "time,station," + header + "\n2026-01-02,b,50\n")});
        second.columns.values = value.isEmpty() ? ColumnNames() : ColumnNames{value.toStdString()};
        ServedEngine served(m_store, settings, {second});
        served.finish();
        QCOMPARE(served.log.rows.begin()->second, Rows{row.toStdString()});
        // It is told at once if the stations are taken over, and by the source once they have left.
        QVERIFY(!served.messages.empty() || !served.engine.sources().front().messages.empty());
        QCOMPARE(runOf(settings, fullSpeed({m_store})).log.inOrder.back(), served.log.inOrder.back());
    }

    /// Which source a station belongs to must outlast a restart, or it could never be removed with it.
    void aSourceThatGoesTakesItsStationsAlong()
    {
        const auto followed = [this](const QString& name, const QByteArray& rows) {
            SourceSpec spec = fullSpeed({m_folder.write(name, "time,station,value\n" + rows)});
            spec.follow = true;
            return spec;
        };
        const std::vector specs = {followed("a.csv", "2026-01-01,a,1\n"), followed("b.csv", "2026-01-01,b,2\n")};
        {
            ServedEngine first(m_store, plain(), specs);
            QTRY_COMPARE(first.engine.totals().updates, 2U);
        }
        ServedEngine(m_store, plain(), specs).stop();
        ServedEngine last(m_store, plain(), {specs[1]});
        QCOMPARE(last.engine.stationNames(), Rows{"b"});
        QCOMPARE(last.stop().updates, 2U);
    }

    void aKeptStoreOpensAndGoesOn()
    {
        fs::create_directory(m_store);
        for (QDirIterator each(":/store"); each.hasNext();) {
            const QFileInfo file = each.nextFileInfo();
            QVERIFY(QFile::copy(file.filePath(), QString::fromStdString(m_store) + '/' + file.fileName()));
        }
        QVERIFY(runOf(plain(), fullSpeed({m_store})).log.inOrder == runOf(plain(), ocean(2h)).log.inOrder);
        ServedEngine served(m_store, plain(), {ocean(3h)});
        served.finish();
        QVERIFY(served.messages.empty());
        QVERIFY(runOf(plain(), fullSpeed({m_store})).log.inOrder == runOf(plain(), ocean(3h)).log.inOrder);
    }

private:
    ScratchFolder m_folder;
    int m_stores = 0;
    std::string m_store;
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
