#include "engine/recording/recorder_host.h"
#include "engine/recording/recording_cursor.h"
#include "engine/recording/recording_reader.h"
#include "tests/engine/recording/read_back.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"

#include <QFile>
#include <QTest>

#include <fmt/format.h>

#include <array>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

Time second(std::int64_t count)
{
    return Time(std::chrono::seconds(count));
}

/// Each station holds the reading 1 from second 0.
FleetState stateOf(std::vector<std::string> names)
{
    const std::vector stations(names.size(), SavedStation{ReadingBuffer(std::array{1.0F}), {second(0), second(0)}});
    return {std::move(names), stations, second(0)};
}

Step updateOf(StationId station, std::int64_t time)
{
    return {.header = {station, 0, 1}, .time = second(time), .clock = second(time)};
}

Alert alertAt(std::int64_t time)
{
    return {"count > 1", true, "count is 2", {{second(time), "", 2}}};
}

/// The kinds and stations of all steps, such as "4 0a 1b".
std::string outlineOf(ReadBack& read)
{
    std::string outline;
    while (const std::optional<ReadBack::Named> named = read.next()) {
        outline +=
            fmt::format("{}{}{}", outline.empty() ? "" : " ", static_cast<int>(named->step.kind), named->station);
    }
    return outline;
}

} // namespace

/// Drives the recorder as the engine does, and reads the steps back.
class RecorderTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_analysis = {};
        m_host.restored(Fleet());
    }

    void stepsKeepTheirMarksAndTimes()
    {
        const Fleet fleet(stateOf({"a", "b"}));
        std::vector<Step> steps = {updateOf(0, 10), updateOf(1, 3010), updateOf(0, 5), updateOf(1, 3010),
                                   updateOf(0, 12)};
        steps[0].marks = {.live = true, .catchingUp = true};
        steps[0].since = m_clock.now() - 3ms;
        steps[1].correctedTime = steps[1].clock = second(11);
        steps[2].marks.restartsClock = true;
        steps[3] = {.header = {1, 0, 0},
                    .kind = StepKind::Silent,
                    .marks = {.forgets = true},
                    .time = second(3010),
                    .clock = second(5)};
        steps[4].correctedTime = steps[4].time;
        start(Fleet());
        apply(steps, fleet);
        m_host.stop();

        ReadBack read(m_path);
        QCOMPARE(read.next()->step.kind, StepKind::AnalysisState);
        const std::array positions = {10, 11, 11, 11, 18}; // The timeline waits where the clock goes back.
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const SourceStep step = read.next()->step;
            QCOMPARE(step.kind, steps[i].kind);
            QVERIFY(step.marks == steps[i].marks);
            QVERIFY(step.time == steps[i].time && step.correctedTime == steps[i].correctedTime);
            QVERIFY(step.position == second(positions.at(i)));
        }
        Chunk chunk;
        QVERIFY(RecordingReader(m_path).readChunk(0, chunk));
        QVERIFY(chunk.steps[1].arrival == m_clock.utcNow() - 3ms && chunk.steps[2].arrival == Time());
    }

    void theTimelineHasNoLeapFromAnUnsetClock_data()
    {
        QTest::addColumn<int>("secondTime");
        QTest::addColumn<int>("firstPosition");
        QTest::newRow("an unset clock") << 12 << 1'699'999'998;
        QTest::newRow("a history") << 100'000 << 10;
    }

    void theTimelineHasNoLeapFromAnUnsetClock()
    {
        const Fleet fleet(stateOf({"a", "b"}));
        const std::int64_t now = 1'700'000'000;
        const Step expiry{.kind = StepKind::Silent, .time = second(12), .clock = second(now)};
        Step leap = updateOf(1, now);
        leap.marks.restartsClock = true;
        QFETCH(const int, secondTime);
        QFETCH(const int, firstPosition);
        start(Fleet());
        apply({updateOf(0, 10), updateOf(0, secondTime)}, fleet);
        m_host.sampled({});
        apply({expiry, leap, updateOf(1, now + 5)}, fleet);
        m_host.restored(Fleet()); // The same again, as when the source is restarted.
        apply({updateOf(0, 10), leap, updateOf(1, now + 1)}, fleet);
        m_host.stop();

        ReadBack read(m_path);
        QVERIFY(read.stream->landmarks().front() == second(firstPosition));
        QVERIFY(read.stream->landmarks().back() == second(now + 6));
        QVERIFY(read.next()->step.position == second(firstPosition));
    }

    void anOverwrittenRecordingCountsAsLost()
    {
        const Fleet fleet(stateOf({"a"}));
        RecordingSettings settings;
        settings.workload = "another";
        m_host.start(m_path, true, settings, fleet, 0, [] { return AnalysisState(); });
        m_host.stop();
        const QByteArray another = m_folder.read("run.tidemark");
        for (const QByteArray& contents : {QByteArray(), another, QByteArray(1 << 20, 'x')}) {
            start(fleet);
            apply({updateOf(0, 1)}, fleet);
            m_folder.write("run.tidemark", contents);
            m_host.stop();
            QVERIFY(m_host.status()->error.ends_with("has stopped: the file was emptied or overwritten"));
            QCOMPARE(m_host.status()->lost, 1U);
            QVERIFY(m_folder.read("run.tidemark") == contents);
        }
    }

    void statesAndKeyframesKeepCorrectedTimes()
    {
        FleetState state = stateOf({"a"});
        state.stations[0].state.correctedTime = second(-7);
        state.stations[0].state.live = true;
        const Fleet fleet(state);
        start(fleet);
        for (int time = 1; time <= 2000; ++time) {
            apply({updateOf(0, time)}, fleet);
        }
        m_host.stop();

        ReadBack read(m_path);
        const SourceStep first = read.next()->step;
        read.stream->rewind(second(2000));
        QCOMPARE(read.next()->step.kind, StepKind::Reset);
        for (const SourceStep& step : {first, read.next()->step}) {
            QVERIFY(step.kind == StepKind::Silent && step.marks.live && step.correctedTime == second(-7));
        }
    }

    void analysisStateComesFirstAndWhenItChanges()
    {
        m_analysis = {{"checks 1"}, "learnt"};
        start(Fleet());
        m_host.alerted(alertAt(1));
        m_host.sampled({});
        m_analysis.state = "learnt from the update";
        apply({updateOf(0, 7)}, Fleet(stateOf({"a"})));
        m_analysis = {};
        m_host.analysisStateChanged();
        m_host.stop();

        ReadBack read(m_path);
        QVERIFY(read.next()->step.position == second(7));
        QVERIFY(std::get<AnalysisState>(read.stream->attachment().value()) == (AnalysisState{{"checks 1"}, "learnt"}));
        read.next();
        QVERIFY(std::get<Alert>(read.stream->attachment().value()) == alertAt(1));
        QCOMPARE(read.next()->station, "a");
        read.next();
        QVERIFY(std::get<AnalysisState>(read.stream->attachment().value()) == AnalysisState());
    }

    void renumberingWritesNoReset()
    {
        start(Fleet());
        apply({updateOf(0, 1), updateOf(1, 2)}, Fleet(stateOf({"a", "b"})));
        const Fleet renumbered(stateOf({"b", "a"}));
        m_host.fleetRenumbered();
        apply({updateOf(0, 3), updateOf(1, 4)}, renumbered);
        m_host.stop();
        ReadBack read(m_path);
        QCOMPARE(outlineOf(read), "4 0a 0b 0b 0a");
    }

    void aWarmUpLeavesOnlyItsState()
    {
        const Fleet fleet(stateOf({"a"}));
        Step warmUp = updateOf(0, 0);
        warmUp.kind = StepKind::WarmUp;
        start(Fleet());
        m_host.startWarmUp();
        apply({warmUp, warmUp}, fleet);
        m_host.endWarmUp(fleet);
        apply({updateOf(0, 1)}, fleet);
        m_host.stop();
        ReadBack read(m_path);
        QCOMPARE(outlineOf(read), "4 1a 4 0a");
    }

    void aWarmUpBetweenUpdatesWritesNoState()
    {
        const Fleet fleet(stateOf({"a", "b"}));
        Step warmUp = updateOf(1, 2);
        warmUp.kind = StepKind::WarmUp;
        start(Fleet());
        apply({updateOf(0, 1)}, fleet);
        m_host.startWarmUp();
        apply({warmUp}, fleet);
        m_host.endWarmUp(fleet);
        apply({updateOf(0, 3)}, fleet);
        m_host.stop();
        ReadBack read(m_path);
        QCOMPARE(outlineOf(read), "4 0a 5b 0a");
    }

    void passingNamesAreNotKept()
    {
        constexpr int names = 20'000;
        start(Fleet());
        for (int n = 0; n < names; ++n) {
            const Fleet fleet(stateOf({std::to_string(n)}));
            m_host.fleetRenumbered();
            apply({updateOf(0, n)}, fleet);
        }
        m_host.stop();

        ReadBack read(m_path);
        read.next();
        StationId next = 0;
        for (int n = 0; n < names; ++n) {
            const std::uint64_t numbering = read.stream->numbering();
            const ReadBack::Named named = *read.next();
            next = read.stream->numbering() == numbering ? next : 0;
            QCOMPARE(named.station, std::to_string(n));
            QCOMPARE(named.step.station, next++);
            QVERIFY(next < names / 10);
        }
    }

    void alertsBeforeAKeyframeCanBeRead()
    {
        const Fleet fleet(stateOf({"a"}));
        start(fleet);
        for (int time = 1; time <= 2000; ++time) {
            m_host.alerted(alertAt(time));
            apply({updateOf(0, time)}, fleet);
        }
        m_host.stop();

        ReadBack read(m_path);
        QVERIFY(read.stream->alertsBeforeStart(2).empty());
        read.stream->rewind(second(1500));
        SourceStep step;
        do {
            step = read.next()->step;
        } while (step.kind != StepKind::Update);
        const std::int64_t first = step.time.time_since_epoch() / 1s;
        QVERIFY(first > 1000);
        QVERIFY(read.stream->alertsBeforeStart(2) == std::vector({alertAt(first - 2), alertAt(first - 1)}));
        QCOMPARE(std::ssize(read.stream->alertsBeforeStart(5000)), first - 1);
    }

    void alertsOfFormat2CanBeReadToo()
    {
        QVERIFY(QFile::copy(":/format-2.tidemark", m_folder.file("old.tidemark")));
        RecordingReader reader(m_folder.path("old.tidemark"));
        QVERIFY(reader.alertsBefore(0, 9).empty());
        const std::vector<Alert> alerts = reader.alertsBefore(1, 9);
        QCOMPARE(alerts.size(), 1U);
        QCOMPARE(alerts.front().message, "count > 20: count is 21");
    }

    void settingsNameAllThatGaveUpdates()
    {
        const Fleet fleet(stateOf({"a"}));
        const auto run = [&](const std::string& source, const char* unit, const char* backend, std::uint64_t updates) {
            RecordingSettings settings;
            settings.valueName = "in " + source;
            settings.unit = unit;
            settings.workload = source;
            settings.backend = backend;
            settings.device = settings.backend == "cuda" ? "card" : "processor";
            apply(std::vector(updates, updateOf(0, 1)), fleet);
            m_host.setSettings(settings);
            TimingSample sample;
            sample.latency.count = updates;
            m_host.sampled(sample);
        };
        start(fleet);
        run("empty", "K", "cuda", 0);
        run("sea", "C", "cuda", 1);
        run("sea", "C", "cpu", 1);
        run("wind", "m/s", "cpu", 1);
        run("unused", "K", "cpu", 0);
        m_host.stop();

        RecordingReader reader(m_path);
        QCOMPARE(reader.settings().valueName, "in sea (C); then in wind (m/s)");
        QCOMPARE(reader.settings().unit, "");
        const TimingRun timings = reader.timings();
        QCOMPARE(timings.workload, "sea; then wind");
        QCOMPARE(timings.backendName() + " on " + timings.backend.device, "cuda, then cpu on card; then processor");
    }

    void aSeekStartsAtAKeyframeWithAStateOfVersion1()
    {
        const auto chunkOf = [](StepKind kind, std::int64_t time) {
            Chunk chunk;
            chunk.steps.push_back({.time = second(time), .position = second(time), .kind = kind});
            return chunk;
        };
        RecordingWriter writer(m_path, true, {});
        writer.addChunk(chunkOf(StepKind::Reset, 0), {});
        writer.addAnalysisState({{"forecast: version 1; expiry none; horizon 6h"}, "state"});
        writer.addKeyframePart(chunkOf(StepKind::AnalysisState, 0));
        writer.addChunk(chunkOf(StepKind::Reset, 10), {});
        writer.close();

        RecordingReader reader(m_path);
        RecordingCursor cursor(reader, {});
        cursor.rewind(second(20), {"forecast: version 3; expiry none; horizon 6h"});
        QCOMPARE(cursor.startChunk(), 1U);
        cursor.rewind(second(20), {"forecast: version 3; expiry none; horizon 1h"});
        QCOMPARE(cursor.startChunk(), 0U);
    }

private:
    void start(const Fleet& fleet)
    {
        m_host.start(m_path, true, {}, fleet, 0, [this] { return m_analysis; });
    }

    void apply(const std::vector<Step>& steps, const Fleet& fleet)
    {
        std::vector<UpdateHeader> headers(steps.size());
        std::ranges::transform(steps, headers.begin(), &Step::header);
        const std::array readings = {1.0F};
        Results results{{}, {}, Quantiles::standard().size()};
        results.counts.resize(steps.size(), 1);
        std::ranges::fill(results.values.resize<float>(steps.size() * results.width), 1);
        m_host.applied({steps, {headers, readings}, results, {}, {}, fleet});
        m_host.addKeyframeIfDue(fleet);
    }

    ScratchFolder m_folder;
    std::string m_path = m_folder.path("run.tidemark");
    ManualClock m_clock;
    RecorderHost m_host{m_clock};
    AnalysisState m_analysis;
};

QTEST_GUILESS_MAIN(RecorderTest)
#include "recorder_test.moc"
