#include "engine/fleet/reading_summary.h"
#include "engine/history/renumbering.h"
#include "engine/history/snapshot_builder.h"
#include "tests/support/manual_clock.h"

#include <QTest>

#include <numeric>

using namespace tidemark;
using namespace std::chrono_literals;
using Names = std::vector<std::string>;

namespace {

/// Gives a SnapshotBuilder batches of one step, and keeps the list of names as the window does.
class Rig {
public:
    /// The station reports two readings.
    void report(const std::string& name, Time time, StepMarks marks = {.live = true}, Time corrected = uncorrected)
    {
        const auto id = static_cast<StationId>(std::ranges::find(m_state.names, name) - m_state.names.begin());
        if (id == m_state.names.size()) {
            m_state.names.push_back(name);
            m_state.stations.push_back({ReadingBuffer(std::array{1.0F, 3.0F}), {time, time}});
        } else {
            m_state.stations[id].state.gaps.add(toSeconds(time - m_state.stations[id].state.lastTime));
        }
        auto& [readings, station] = m_state.stations[id];
        station.lastTime = time;
        station.correctedTime = corrected;
        m_state.clock = std::max(m_state.clock.value_or(Time::min()), station.trustedTime());
        m_fleet = Fleet(m_state);
        const Step step{.header = {id, 0, 2},
                        .marks = marks,
                        .time = time,
                        .correctedTime = corrected,
                        .clock = *m_state.clock,
                        .summary = summaryOf(readings)};
        const Results results{{2}, ReadingBuffer(std::array{2.0F}), 1};
        builder.indexed(0, {&step, 1}, m_fleet.clock(), clock.now());
        builder.applied({}, {{&step, 1}, {{&step.header, 1}, readings}, results, clock.now(), clock.now(), m_fleet});
        source.applied = 1;
    }

    /// Adds stations that have not been in any batch.
    void addStations(std::size_t count)
    {
        while (count-- > 0) {
            m_state.names.push_back("s" + std::to_string(m_added++));
            m_state.stations.push_back({ReadingBuffer(std::array{1.0F, 3.0F}), {}});
        }
        m_state.clock = m_state.clock.value_or(Time());
        m_fleet = Fleet(m_state);
    }

    void forget(const std::vector<StationId>& ids)
    {
        std::vector<StationId> oldIds(m_state.names.size());
        std::iota(oldIds.begin(), oldIds.end(), 0);
        erasePlaces(oldIds, ids);
        erasePlaces(m_state.names, ids);
        erasePlaces(m_state.stations, ids);
        m_fleet = Fleet(m_state);
        builder.renumber({}, oldIds);
    }

    Snapshot snapshotAfter(Duration wait)
    {
        clock.advance(wait);
        Snapshot snapshot;
        snapshot.sources = {source};
        const SnapshotNotes notes = builder.beginSnapshot({{}, &m_fleet}, false, snapshot);
        builder.finishSnapshot(notes, nullptr, snapshot);
        builder.sampled({}, {}, m_fleet);
        namesShown.resize(snapshot.stationsKept);
        namesShown.insert(namesShown.end(), snapshot.newStations.begin(), snapshot.newStations.end());
        erasePlaces(namesShown, snapshot.forgottenStations);
        return snapshot;
    }

    const Names& names() const { return m_state.names; }

    test::ManualClock clock;
    SnapshotBuilder builder{1, clock};
    SourceStatus source;
    Names namesShown;

private:
    FleetState m_state;
    Fleet m_fleet;
    int m_added = 0;
};

} // namespace

class SnapshotBuilderTest : public QObject {
    Q_OBJECT

private slots:
    void silenceGrowsOnlyWhileALiveSourceShouldBeSending_data()
    {
        using State = SourceStatus::State;
        QTest::addColumn<bool>("live");
        QTest::addColumn<State>("state");
        QTest::addColumn<bool>("grows");
        QTest::newRow("quiet") << true << State::Running << true;
        QTest::newRow("retrying") << true << State::Waiting << true;
        QTest::newRow("failed") << true << State::Failed << true;
        QTest::newRow("paused") << true << State::Paused << false;
        QTest::newRow("finished") << true << State::Finished << false;
        QTest::newRow("replay") << false << State::Running << false;
    }

    void silenceGrowsOnlyWhileALiveSourceShouldBeSending()
    {
        QFETCH(const bool, live);
        QFETCH(const SourceStatus::State, state);
        QFETCH(const bool, grows);
        Rig rig;
        rig.source.live = live;
        rig.source.state = state;
        rig.source.paused = state == SourceStatus::State::Paused;
        rig.report("a", Time(0s));
        rig.report("a", Time(1s));
        const Snapshot before = rig.snapshotAfter(0s);
        const Snapshot after = rig.snapshotAfter(11'500ms);
        QCOMPARE(after.silence, (grows ? Silence{11s, 11s} : Silence()));
        QCOMPARE(after.revision != before.revision, grows);
        QCOMPARE(rig.snapshotAfter(0s).totals.staleStations, grows ? 1U : 0U);
        rig.report("a", Time(13s));
        QCOMPARE(rig.snapshotAfter(0s).silence, Silence());
    }

    void oldDataGoesOnAtItsOwnPaceButNotPastThePresent()
    {
        Rig rig;
        rig.source.live = true;
        const Time start = rig.clock.utcNow() - 1h;
        for (int second = 0; second < 3; ++second) {
            rig.clock.advance(1s);
            rig.report("a", start + second * 1min);
        }
        QCOMPARE(rig.snapshotAfter(5s).silence, (Silence{5s, 5min}));
        QCOMPARE(rig.snapshotAfter(112s).silence, (Silence{117s, 1h}));
    }

    void aWrongClockIsPlottedAtItsCorrectedTime()
    {
        Rig rig;
        rig.builder.watch({"a"}, {});
        rig.report("a", Time(100s));
        rig.report("a", Time(3000s), {}, Time(101s));
        rig.report("a", Time(5s), {}, Time(102s));
        const Snapshot snapshot = rig.snapshotAfter(1s);
        for (const Timeline* const timeline : {&snapshot.traces.at(0).timeline, &snapshot.waterfall->cells()}) {
            QCOMPARE(timeline->buckets().size(), 3U);
            QCOMPARE(timeline->buckets().back().last, Time(102s));
        }
        QCOMPARE(snapshot.rows.at(0).lastTime, Time(102s));
    }

    void plotsStartOverWithTheClock()
    {
        Rig rig;
        rig.report("unset", Time(5s));
        rig.report("right", Time(1'700'000'000s), {.restartsClock = true});
        const Timeline fleet = rig.snapshotAfter(1s).fleet;
        QCOMPARE(fleet.buckets().size(), 1U);
        QCOMPARE(fleet.buckets().front().first, Time(1'700'000'000s));
    }

    void renumberingKeepsPlotsAlertsAndNames()
    {
        Rig rig;
        rig.addStations(3000);
        rig.builder.watch({"s0", "s7", "s2100", "s2999"}, {});
        rig.snapshotAfter(1s);
        for (int second = 1; second <= 3; ++second) {
            for (const char* const name : {"s7", "s2100", "s2999"}) {
                rig.report(name, Time(second * 1s));
            }
        }
        rig.builder.alerted({"spike", false, "", {{Time(1s), "s7"}}});
        std::vector<StationId> many(200);
        std::iota(many.begin(), many.end(), 1000);
        rig.addStations(5);
        rig.forget({0, 1, 2, 3, 4, 3001});
        rig.forget(many);

        const Snapshot snapshot = rig.snapshotAfter(1s);
        QCOMPARE(rig.namesShown, rig.names());
        QCOMPARE(snapshot.newStations, (Names{"s3000", "s3002", "s3003", "s3004"}));
        QCOMPARE(snapshot.fleet.buckets().size(), 3U);
        QCOMPARE(snapshot.newAlerts.size(), 1U);
        QCOMPARE(snapshot.traces.size(), 3U);
        for (const StationTrace& trace : snapshot.traces) {
            QCOMPARE(trace.timeline.buckets().size(), 4U);
        }
        QCOMPARE(snapshot.waterfall->cells().buckets().size(), 4U);
        QVERIFY(rig.snapshotAfter(1s).forgottenStations.empty());
        QCOMPARE(rig.namesShown, rig.names());
    }

    void theFirstRowsAreRenewedWhileTheFleetOutgrowsThePages()
    {
        Rig rig;
        int firstPages = 0;
        for (int i = 0; i < 4; ++i) {
            rig.addStations(12'000); // A page has 10,000 new names.
            const Snapshot snapshot = rig.snapshotAfter(1s);
            firstPages += snapshot.firstRow == 0 && !snapshot.rows.empty() ? 1 : 0;
        }
        QVERIFY(firstPages > 1);
    }

    void namesThatAreSentAgainLeaveOutTheForgotten()
    {
        Rig rig;
        rig.addStations(5);
        rig.snapshotAfter(1s);
        rig.forget({1, 3});
        rig.builder.resendStations();
        QCOMPARE(rig.snapshotAfter(1s).stationsKept, 0U);
        QCOMPARE(rig.namesShown, (Names{"s0", "s2", "s4"}));
    }

    /// An engine that fails leaves its fleet so.
    void aRowLeavesOutReadingsThatWereAdmittedButNeverApplied()
    {
        Fleet fleet;
        fleet.admit({.header = {fleet.idOf("new", Time()).value_or(0), 0, 3}}, 1);
        SnapshotBuilder builder(1, systemClock());
        Snapshot snapshot;
        const SnapshotNotes notes = builder.beginSnapshot({{}, &fleet}, false, snapshot);
        builder.finishSnapshot(notes, nullptr, snapshot);
        QCOMPARE(snapshot.rows.at(0).readings, 0U);
        QVERIFY(std::isnan(snapshot.rows.at(0).median));
    }

    void theHistoryOfManyChannelsFollowsWhatIsHeldAndIsBounded()
    {
        constexpr ChannelId channels = 200;
        constexpr std::size_t mostBytes = 1 << 20;
        test::ManualClock clock;
        SnapshotBuilder builder(1, clock, mostBytes);
        const Fleet fleet;
        const auto report = [&](int second, float value) {
            const Time time{std::chrono::seconds(second)};
            const Step step{.header = {0, 0, 1}, .time = time, .clock = time};
            const ReadingBuffer readings(std::array{value});
            const Results results{{1}, readings, 1};
            for (ChannelId id = 0; id < channels; ++id) {
                builder.applied({id, id > 0},
                                {{&step, 1}, {{&step.header, 1}, readings}, results, clock.now(), clock.now(), fleet});
            }
        };
        report(0, 99);
        QCOMPARE_LT(builder.bytes(), channels * 100);
        for (int second = 1; second <= 1000; ++second) {
            report(second, 1);
        }
        QCOMPARE_GT(builder.bytes(), mostBytes);
        builder.sampled({}, {}, fleet);
        QCOMPARE_LE(builder.bytes(), mostBytes);

        const std::shared_ptr<const Timeline> kept = builder.quantilesOf({7, true});
        QCOMPARE(kept->buckets().front().first, Time());
        QCOMPARE(kept->buckets().back().last, Time(1000s));
        QCOMPARE(kept->sample(0, 0).high, 99.0);
    }

    void alertsSentAfterADropAreKept()
    {
        Rig rig;
        const Alert alert{"spike", false, "", {{Time(1s), "a"}}};
        rig.builder.alerted({"flat", false, "", {{Time(9s), "a"}}});
        rig.builder.dropAlerts();
        rig.builder.alerted(alert);
        const Snapshot snapshot = rig.snapshotAfter(1s);
        QVERIFY(snapshot.alertsDropped);
        QCOMPARE(snapshot.newAlerts, std::vector{alert});
    }
};

QTEST_APPLESS_MAIN(SnapshotBuilderTest)
#include "snapshot_builder_test.moc"
