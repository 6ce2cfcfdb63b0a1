#include "engine/core/input_error.h"
#include "engine/formats/reading_options.h"
#include "engine/sources/files/file_stream.h"
#include "engine/sources/files/update_store.h"
#include "engine/sources/station_locations.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QTest>

#include <map>
#include <random>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// Gives a stream its limits, and keeps the locations that it reports.
struct LimitedLog final : SourceLog {
    void report(const SourceEvent& event) override
    {
        if (const auto* const at = std::get_if<StationLocated>(&event)) {
            locations.add(at->station, at->time, at->location);
        }
    }
    bool stopping() const override { return false; }
    SourceLimits limits() const override { return given; }

    SourceLimits given;
    StationLocations locations;
};

/// Row number i is from station "s<i>", at second i.
QByteArray rowsOfNewStations(int count)
{
    QByteArray table = "time,station,value\n";
    for (int i = 0; i < count; ++i) {
        table += QByteArray::number(i) + ",s" + QByteArray::number(i) + ",1\n";
    }
    return table;
}

} // namespace

class LoadingTest : public QObject {
    Q_OBJECT

private slots:
    void theStoreSortsStablyOnDiskOrInMemory_data()
    {
        QTest::addColumn<int>("inOrder");
        QTest::addColumn<int>("runBytes");
        QTest::newRow("in order") << 5000 << 1000;
        QTest::newRow("out of order late") << 4000 << 1000;
        QTest::newRow("out of order") << 0 << 1000;
        QTest::newRow("out of order, in a few runs") << 0 << 500'000;
        QTest::newRow("out of order, in memory") << 0 << 8'000'000;
    }

    void theStoreSortsStablyOnDiskOrInMemory()
    {
        QFETCH(const int, inOrder);
        QFETCH(const int, runBytes);
        struct Update {
            Time time;
            StationId station;
            std::vector<float> readings;
        };
        std::mt19937 random(1);
        std::vector<Update> updates;
        const auto nameOf = [](StationId station) { return std::string(station % 7, 'n'); };
        FileGroup group;
        UpdateStore store(group, runBytes);
        for (int i = 0; i < 5000; ++i) {
            const int second = i < inOrder ? i / 3 : static_cast<int>(random() % 500);
            updates.push_back({Time(second * 1s), static_cast<StationId>(i),
                               std::vector(random() % 3 * (i % 300), static_cast<float>(i))});
            store.add(updates.back().time, updates.back().station, updates.back().readings, {}, nameOf(i));
        }
        store.finish();
        QCOMPARE(group.spilledRuns == 0, runBytes == 8'000'000);
        QCOMPARE(group.spilledRuns == 1, inOrder == 5000);
        std::ranges::stable_sort(updates, {}, &Update::time);
        QCOMPARE(store.landmarks().front(), updates.front().time);
        QCOMPARE(store.landmarks().back(), updates.back().time);
        for (const StationId readEvery : {3, 1}) {
            for (const Update& update : updates) {
                const SourceStep step = *store.next();
                QVERIFY(step.time == update.time && step.station == update.station &&
                        step.count == update.readings.size());
                QVERIFY(store.name() == nameOf(update.station));
                if (std::vector<float> readings(step.count); step.station % readEvery == 0) {
                    store.read(readings);
                    QCOMPARE(readings, update.readings);
                }
            }
            QVERIFY(!store.next());
            store.rewind();
        }
    }

    void manyInputsHoldNoMoreThanOne()
    {
        constexpr std::size_t runBytes = 1000;
        FileGroup group;
        std::vector<UpdateStore> stores(50, UpdateStore(group, runBytes));
        for (std::size_t i = 0; i < stores.size(); ++i) {
            for (int second = 20; second > 0; --second) {
                stores[i].add(Time(second * 1s), static_cast<StationId>(i), {});
            }
            stores[i].finish();
        }
        QVERIFY(group.heldBytes > 0 && group.heldBytes <= runBytes);
        for (int second = 1; second <= 20; ++second) {
            for (std::size_t i = 0; i < stores.size(); ++i) {
                const SourceStep step = *stores[i].next();
                QVERIFY(step.time == Time(second * 1s) && step.station == i);
            }
        }
    }

    void withoutATemporaryFileTheCapHolds()
    {
        const ScratchFolder folder;
        const QByteArray usual = qgetenv("TMPDIR");
        const auto restore = qScopeGuard([&] { usual.isNull() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", usual); });
        qputenv("TMPDIR", folder.file("none").toUtf8());
        SpillFile file;
        file.limitMemory(4);
        file.append(std::string_view("abc"));
        std::string back(2, ' ');
        file.read(1, back);
        QCOMPARE(back, "bc");
        QVERIFY_THROWS_EXCEPTION(InputError, file.append(std::string_view("de")));
    }

    void onlyAnExpiryLetsAnyNumberOfNamesPass()
    {
        constexpr int rows = maxStations + 1000;
        const ScratchFolder folder;
        const std::string file = folder.write("f.csv", rowsOfNewStations(rows));
        LimitedLog log;
        QVERIFY_THROWS_EXCEPTION(InputError, createFileStream(file, {})->open(log));

        log.given.expiry = 1min;
        const std::unique_ptr<UpdateStream> stream = createFileStream(file, {});
        QCOMPARE(stream->open(log).totalUpdates, rows);
        for (int i = 0; i < rows; ++i) {
            const SourceStep step = *stream->next();
            QVERIFY(step.station < 200'000 && stream->stationName(step.station) == 's' + std::to_string(i));
        }
    }

    void aNumberMeansOneStationUntilTheNumberingChanges()
    {
        const ScratchFolder folder;
        LimitedLog log;
        log.given.memory = MemoryCap((std::size_t{192} << 20) + 20'000, false);
        const std::unique_ptr<UpdateStream> stream = createFileStream(folder.write("f", rowsOfNewStations(100)), {});
        stream->open(log);
        std::map<std::pair<std::uint64_t, StationId>, std::string> names;
        for (int round = 0; round < 2; ++round, stream->rewind(Time::min())) {
            for (int i = 0; i < 100; ++i) {
                const StationId id = stream->next()->station;
                const auto known = names.try_emplace({stream->numbering(), id}, stream->stationName(id)).first;
                QCOMPARE(known->second, 's' + std::to_string(i));
            }
        }
        QVERIFY(stream->numbering() > 0);
    }

    void positionsGoToTheNamesThatAreMadeUp()
    {
        const ScratchFolder folder;
        folder.write("north/data.csv", "time,lat,lon,value\n1,60,5,1\n");
        folder.write("south/data.csv", "time,lat,lon,value\n1,-60,5,1\n");
        LimitedLog log;
        const std::unique_ptr<UpdateStream> stream = createFileStream(folder.path(), {});
        stream->open(log);
        stream->next();
        QCOMPARE(log.locations.at("north/data", Time(1s)), Location(60, 5));
        QCOMPARE(log.locations.at("south/data", Time(1s)), Location(-60, 5));
    }

    void theStationLocatedLongestAgoGivesWay()
    {
        StationLocations locations(2);
        for (const char* station : {"a", "b", "a", "c"}) {
            locations.add(station, Time(), {1, 2});
        }
        QVERIFY(locations.at("a", Time()) && !locations.at("b", Time()) && locations.at("c", Time()));
    }

    void aFolderNeedsFewDescriptors()
    {
        const ScratchFolder folder;
        for (int file = 0; file < 300; ++file) {
            folder.write(QString::number(file), "time,value\n1,1\n2,2\n");
        }
        Peer shell("sh", {"-c", R"(ulimit -n 64 && exec "$0" run "$1" --backend cpu)", programPath(), folder.file("")});
        QCOMPARE(outcomeOf(shell).out.count('\n'), 601);
    }

    void aSeekRefillsTheSlidingWindows()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f", "time,value\n1,5\n2,6\n3,1\n");
        QCOMPARE(runProgram({"run", file, "--window", "3", "--from", "3", "--quantiles", "50"}).out,
                 "time,station,count,p50\n1970-01-01T00:00:03Z,f,3,5\n");
    }

    void liveSourcesTakeReadingOptions()
    {
        NEED_PROGRAM("socat");
        LiveRun run("tcp-listen://127.0.0.1:0?window=3&where=kind=t&missing=-9");
        QVERIFY(feed("socat", {"-u", "-", "TCP4:127.0.0.1:" + run.port()},
                     "time,site,kind,id,value\n2,a,t,1,5\n2,a,t,1,5\n2,a,t,2,5\n1,a,t,3,9\n3,a,s,4,9\n4,a,t,5,-9\n5,a,"
                     "t,6,6\n6,a,t,7,7\n"));
        QTRY_COMPARE(run.updates(), QStringList({"a 5", "a 5", "a 5 5", "a 5 5 6", "a 5 6 7"}));
        QCOMPARE(run.finalCounts(), "6 = 5 + 0 + 1");
    }

    void anOutputDoesNotReplaceAnInputWithOptions()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f.csv", "value\n1\n");
        QCOMPARE(runProgram({"run", file + "?value=1", "--sorted", file}).status, 2);
        QCOMPARE(folder.read("f.csv"), "value\n1\n");
    }

    void optionsSurviveBeingCopiedAsACommand()
    {
        const ScratchFolder folder;
        const ColumnChoice choice = withSettings({}, {{"wide", ""},
                                                      {"missing", "-9,mq"},
                                                      {"where", "k=a"},
                                                      {"where", "k=b"},
                                                      {"date-order", "dmy"},
                                                      {"timezone", "-01:00"},
                                                      {"window", "2"}});
        QCOMPARE(withSettings({}, settingsOf(choice)), choice);
        QStringList arguments = {"run", "--quantiles", "1"};
        for (const std::string& each : readingArguments(
                 {{folder.write("f", "date,k,s\n02/01/2026,a,1\n03/01/2026,c,0\n04/01/2026,b,-9\n05/01/2026,b,2\n")},
                  choice,
                  {}})) {
            arguments << QString::fromStdString(each);
        }
        QCOMPARE(runProgram(arguments).out,
                 "time,station,count,p1\n2026-01-02T01:00:00Z,s,1,1\n2026-01-05T01:00:00Z,s,2,1\n");
    }

    void progressShowsOnATerminalOnly()
    {
        NEED_PROGRAM("socat");
        const ScratchFolder folder;
        // The second update is due after 1,000 s, so both runs stay at the first until they are stopped.
        const QStringList arguments = {"run", folder.file("f", "time,value\n1,1\n1000,2\n"), "--speed", "1", "--quiet"};
        Peer piped(programPath(), arguments);
        QTRY_VERIFY_WITH_TIMEOUT(piped.printedErrors().contains("no station column"), 60'000);
        Peer terminal("socat", {"-u", "EXEC:" + programPath() + ' ' + arguments.join(' ') + ",pty,stderr", "-"});
        QTRY_VERIFY_WITH_TIMEOUT(terminal.printed().count("applying: 50% (1 of 2 updates)\r\x1b[K") >= 5, 60'000);
        // The piped run started first, so it has had at least as long to show its progress.
        piped.terminate();
        QVERIFY(piped.waitForFinished());
        QVERIFY(!piped.printedErrors().contains("applying"));
    }
};

QTEST_GUILESS_MAIN(LoadingTest)
#include "loading_test.moc"
