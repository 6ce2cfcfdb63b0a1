#include "bindings/c/tidemark_shm.h"
#include "engine/formats/wire/frame.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/live/live_run.h"
#include "tests/support/scratch_folder.h"

#include <QTcpSocket>
#include <QTest>
#include <QUdpSocket>

#include <map>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

struct MeterReport {
    std::string station;
    std::int64_t second = 0;
    std::vector<double> readings;
};
using MeterReports = std::vector<MeterReport>;

/// From `firstWide` on, some updates have readings that differ by less than a float32 can tell.
MeterReports meterReports(std::int64_t count, std::int64_t firstWide, std::size_t longest = 12)
{
    std::mt19937 random(7);
    MeterReports reports;
    for (std::int64_t second = 0; second < count; ++second) {
        const bool wide = second == firstWide || (second > firstWide && random() % 2 == 0);
        std::vector<double> readings(second == firstWide ? 1 : random() % longest);
        for (double& reading : readings) {
            const auto digits = static_cast<double>(random() % 1000);
            reading = wide ? (123'456'789'000 + digits) / 1000 : digits / 10;
        }
        reports.push_back({fmt::format("m{}", random() % 9), second, readings});
    }
    return reports;
}

QByteArray asJson(const MeterReports& reports)
{
    std::string text;
    for (const MeterReport& report : reports) {
        text += fmt::format(R"({{"time":"{}","station":"{}","values":[{}]}})", formatTime(at(report.second)),
                            report.station, fmt::join(report.readings, ",")) +
                '\n';
    }
    return QByteArray::fromStdString(text);
}

/// Every other frame is float32 if it can be.
QByteArray asFrames(const MeterReports& reports, bool narrowsSome = true)
{
    std::string bytes;
    for (const MeterReport& report : reports) {
        ReadingBuffer readings(report.readings);
        readings.conformTo(narrowsSome && report.second % 2 == 0 ? Precision::Auto : Precision::Double);
        appendFrame(bytes, report.station, at(report.second), readings);
    }
    return QByteArray::fromStdString(bytes);
}

/// The rows for the quantiles 0, 50 and 100, by sorting everything.
Rows plainRows(const MeterReports& reports, std::size_t window = 0)
{
    std::map<std::string, std::vector<double>> held;
    Rows rows;
    for (const MeterReport& report : reports) {
        std::vector<double>& own = held[report.station];
        own.resize(window > 0 && !report.readings.empty() ? own.size() : 0);
        own.insert(own.end(), report.readings.begin(), report.readings.end());
        while (window > 0 && own.size() > window) {
            own.erase(own.begin());
        }
        std::vector<double> all;
        for (const auto& [station, readings] : held) {
            all.insert(all.end(), readings.begin(), readings.end());
        }
        std::ranges::sort(all);
        const std::vector<double> quantiles =
            all.empty() ? all : std::vector<double>{all.front(), all[all.size() / 2], all.back()};
        rows.push_back(rowOf(report.station, all.size(), quantiles));
    }
    return rows;
}

EngineSettings digitSettings(Precision precision = Precision::Auto)
{
    EngineSettings settings{BackendChoice::Auto, Quantiles::parse("0,50,100")};
    settings.tuning.cpuThreads = 1;
    settings.precision = precision;
    return settings;
}

/// An engine with its rows, and how many of those came from a narrow index.
struct DigitRun final : RowLog {
    explicit DigitRun(const EngineSettings& settings = digitSettings()) : engine(settings, {this}) {}

    void applied(const AppliedBatch& batch) override
    {
        RowLog::applied(batch);
        narrowRows = batch.results.values.isWide() ? narrowRows : rows.size();
    }

    const Rows& play(const SourceSpec& spec)
    {
        rows.clear();
        last = engine.addSource(spec);
        engine.waitUntilDone(120s);
        return rows;
    }

    std::size_t narrowRows = 0;
    SourceId last = 0;
    Engine engine;
};

/// The updates as LiveRun gives them.
QStringList asApplied(const MeterReports& reports)
{
    QStringList updates;
    for (const MeterReport& report : reports) {
        updates
            << QString::fromStdString(fmt::format("{} {}", report.station, fmt::join(report.readings, " "))).trimmed();
    }
    return updates;
}

} // namespace

class DigitsTest : public QObject {
    Q_OBJECT

private slots:
    void theIndexWidensAtTheFirstUpdateThatNeedsIt()
    {
        const MeterReports reports = meterReports(1500, 700);
        const Rows expected = plainRows(reports);
        for (const std::string& file :
             {m_folder.write("a.jsonl", asJson(reports)), m_folder.write("a.frames", asFrames(reports))}) {
            for (const std::size_t batch : {1U, 7U, 100'000U}) {
                EngineSettings settings = digitSettings();
                settings.batchLimit = batch;
                DigitRun run(settings);
                QCOMPARE(run.play(fullSpeed({file})), expected);
                QCOMPARE(run.narrowRows, 700U);
            }
        }
    }

    void float64ThatFitsStaysNarrow()
    {
        const std::array<double, 3> numbers = {0.1, NAN, 2.5};
        const QByteArray bytes(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
        DigitRun run;
        QCOMPARE(run.play(fullSpeed({m_folder.write("f.bin", bytes) + "?raw=f64"})), Rows{"f 2 0.1,2.5,2.5"});
        QCOMPARE(run.narrowRows, 1U);
    }

    void doubleChangesNoResultAndSingleRounds()
    {
        const MeterReports reports = {{"a", 1, {0.1}}, {"b", 2, {16'777'217, 1e300}}, {"c", 3, {-1e39}}};
        const SourceSpec file = fullSpeed({m_folder.write("p.jsonl", asJson(reports))});
        DigitRun wide(digitSettings(Precision::Double));
        QCOMPARE(wide.play(file), plainRows(reports));
        QCOMPARE(wide.narrowRows, 0U);
        for (const std::string options : {"", "?window=5"}) {
            DigitRun single(digitSettings(Precision::Single));
            QCOMPARE(single.play(fullSpeed({file.inputs.front() + options})),
                     (Rows{"a 1 0.1,0.1,0.1", "b 2 0.1,16777216,16777216"}));
            QCOMPARE(single.narrowRows, 2U);
            QCOMPARE(single.engine.totals().losses.missing, 2U);
        }
    }

    void theLongestUpdatesGoRoundTheFeed()
    {
        MeterReports reports;
        Rows expected;
        for (std::int64_t second = 0; second < 4; ++second) {
            const double reading = second == 0 ? 0.1 : 16'777'217 + static_cast<double>(second);
            reports.push_back({"a", second, std::vector<double>(second == 0 ? 3 : maxUpdateReadings - 1, reading)});
            expected.push_back(rowOf("a", reports.back().readings.size(), std::vector<double>(3, reading)));
        }
        QCOMPARE(DigitRun().play(fullSpeed({m_folder.write("long.frames", asFrames(reports))})), expected);
    }

    void slidingWindowsHoldEitherWidth()
    {
        const MeterReports reports = meterReports(600, 200, 4);
        const std::string file = m_folder.write("w.frames", asFrames(reports));
        QCOMPARE(DigitRun().play(fullSpeed({file + "?window=5"})), plainRows(reports, 5));

        ColumnChoice choice;
        choice.window = 2;
        LiveRun live("tcp-listen://127.0.0.1:0", choice);
        QVERIFY(sendOverTcp(
            live, asFrames({{"a", 2, {0.1}}, {"b", 2, {16'777'217}}, {"a", 3, {1234567.89}}, {"a", 4, {0.3}}})));
        QTRY_COMPARE(live.updates(), (QStringList{"a 0.1", "b 16777217", "a 0.1 1234567.89", "a 1234567.89 0.3"}));
    }

    void aReplayEqualsTheRunFromAnyPlace()
    {
        const MeterReports reports = meterReports(2000, 900, 40);
        const Rows expected = plainRows(reports);
        const std::string file = m_folder.write("r.frames", asFrames(reports));
        const std::string recording = m_folder.path("r.tidemark");
        EngineSettings settings = digitSettings();
        settings.batchLimit = 50; // A keyframe comes only between batches.
        DigitRun run(settings);
        run.engine.startRecording(recording, true);
        QCOMPARE(run.play(fullSpeed({file})), expected);
        run.engine.stopRecording();
        QVERIFY(run.engine.recording().has_value());

        DigitRun replay;
        QCOMPARE(replay.play(fullSpeed({recording})), expected);
        QCOMPARE(replay.narrowRows, 900U);
        for (const std::int64_t from : {500, 901, 1900}) {
            for (const std::string& input : {recording, file}) {
                SourceSpec late = fullSpeed({input});
                late.from = at(from);
                QCOMPARE(DigitRun().play(late), Rows(expected.begin() + from, expected.end()));
            }
        }
    }

    void aNarrowSourceKeepsItsValuesBesideAWideOne()
    {
        const auto fileOf = [this](const MeterReport& report) {
            return fullSpeed({m_folder.write(QString::fromStdString(report.station + ".jsonl"), asJson({report}))});
        };
        DigitRun run;
        run.play(fileOf({"buoy", 1, {0.1}}));
        QCOMPARE(run.play(fileOf({"meter", 2, {16'777'217}})), Rows{"meter 2 0.1,16777217,16777217"});
        const SourceId meter = run.last;
        QCOMPARE(run.play(fileOf({"float", 3, {0.3}})), Rows{"float 3 0.1,0.3,16777217"});
        const SourceId other = run.last;

        DigitRun restored;
        restored.engine.restoreState(run.engine.saveState());
        QVERIFY(restored.engine.entries() == (std::vector<Entry>{{0.1, 0}, {0.3, 2}, {16'777'217, 1}}));
        run.engine.removeSource(other);
        QVERIFY(run.engine.entries() == (std::vector<Entry>{{0.1, 0}, {16'777'217, 1}}));
        run.engine.removeSource(meter);
        run.narrowRows = 0;
        QCOMPARE(run.play(fileOf({"late", 4, {0.7}})), Rows{"late 2 0.1,0.7,0.7"});
        QCOMPARE(run.narrowRows, 1U);
    }

    void aMemoryCapCountsWideReadings()
    {
        EngineSettings settings = digitSettings();
        settings.memoryBytes = (std::size_t{192} << 20) + 2048 + std::size_t{48} * 100;
        const MeterReports reports = {{"a", 1, std::vector<double>(100, 1)},
                                      {"a", 2, std::vector<double>(51, 16'777'217)},
                                      {"a", 3, std::vector<double>(90, 2)},
                                      {"a", 4, std::vector<double>(50, 16'777'217)},
                                      {"a", 5, std::vector<double>(51, 3)}};
        DigitRun run(settings);
        QCOMPARE(run.play(fullSpeed({m_folder.write("cap.jsonl", asJson(reports))})),
                 (Rows{"a 100 1,1,1", "a 90 2,2,2", "a 50 16777217,16777217,16777217"}));
        QCOMPARE(run.narrowRows, 2U);
        QCOMPARE(run.engine.totals().refused, 2U);
    }

    void linksCarryEveryDigit()
    {
        const MeterReports reports = meterReports(60, 20);
        for (const QByteArray& bytes : {asJson(reports), asFrames(reports)}) {
            LiveRun stream("tcp-listen://127.0.0.1:0");
            QVERIFY(sendOverTcp(stream, bytes));
            QTRY_COMPARE(stream.updates(), asApplied(reports));
            LiveRun datagrams("udp://127.0.0.1:0");
            QUdpSocket().writeDatagram(bytes, QHostAddress::LocalHost, datagrams.port().toUShort());
            QTRY_COMPARE(datagrams.updates(), asApplied(reports));
        }
    }

    void theRingCarriesBothWidths()
    {
        const QString name = QString("digits-%1").arg(QCoreApplication::applicationPid());
        LiveRun run("shm://" + name);
        QVERIFY(run.waitUntilRunning());
        tidemark_shm ring;
        QCOMPARE(tidemark_shm_open(&ring, qPrintable(name)), 0);
        if (ring.bytes == nullptr) {
            QFAIL("the ring is not mapped");
        }
        const float narrowOne = 0.1F;
        const std::vector<double> wide(maxUpdateReadings, 1234567.89);
        QCOMPARE(tidemark_shm_send(&ring, "a", TIDEMARK_ON_ARRIVAL, &narrowOne, 1), 0);
        QCOMPARE(tidemark_shm_send_double(&ring, "b", TIDEMARK_ON_ARRIVAL, wide.data(), 2), 0);
        QCOMPARE(tidemark_shm_send_double(&ring, "c", TIDEMARK_ON_ARRIVAL, wide.data(), maxUpdateReadings), EINVAL);
        tidemark_shm_close(&ring);
        QTRY_COMPARE(run.updates(), (QStringList{"a 0.1", "b 1234567.89 1234567.89"}));
    }

    /// Were the repeats taken for new updates, three of them would show a clock that has stepped back.
    void repeatsAreKnownInAnotherWidth()
    {
        MeterReports reports;
        for (std::int64_t second = 2; second < 14; second += 2) {
            reports.push_back({"a", second, std::vector<double>(11, 0.1)});
            reports.back().readings.back() = static_cast<double>(second) / 10;
        }
        const MeterReports later = {{"meter", 14, {16'777'217}}, {"a", 14, {5}}};
        const MeterReports last = {{"a", 16, {6}}};
        LiveRun run("tcp-listen://127.0.0.1:0");
        QVERIFY(sendOverTcp(run, asFrames(reports) + asFrames(later) + asFrames(reports, false) + asFrames(last)));
        QTRY_COMPARE(run.updates(), asApplied(reports) + asApplied(later) + asApplied(last));
    }

private:
    static bool sendOverTcp(LiveRun& run, const QByteArray& bytes)
    {
        QTcpSocket socket;
        socket.connectToHost(QHostAddress::LocalHost, run.port().toUShort());
        return socket.waitForConnected() && socket.write(bytes) == bytes.size() && socket.waitForBytesWritten();
    }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(DigitsTest)
#include "digits_test.moc"
