#include "engine/pipeline/intake/feed.h"
#include "engine/pipeline/intake/lost_sources.h"
#include "tests/engine/pipeline/live_scripts.h"
#include "tests/support/waiting.h"

#include <QTest>

#include <latch>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// An engine with two live sources. Time passes only as batches come through, so it is slow on any machine.
class SlowEngine final : private BatchObserver {
public:
    /// Gets the number of each batch, on one of the engine's threads.
    std::function<void(int)> afterBatch;
    ManualClock clock;
    HandFedSource* busy = nullptr;
    HandFedSource* quiet = nullptr;

    SlowEngine(const std::string& limit, std::size_t batchLimit)
        : m_engine(settingsOf(limit, batchLimit), {&m_findings, this}, Engine::Start::AtOnce, clock)
    {
        for (HandFedSource** const place : {&busy, &quiet}) {
            auto source = std::make_unique<HandFedSource>();
            *place = source.get();
            m_engine.addSource(fullSpeed({"script"}), std::move(source));
        }
        m_engine.sources(); // Both run once this is answered.
    }

    Script reportsOf(std::initializer_list<const char*> stations) const
    {
        Script script;
        for (const char* const station : stations) {
            script.push_back({station, clock.utcNow(), {1}});
        }
        return script;
    }

    /// The busy source sends twice what its feed holds, and opens the latch when it begins to wait for room.
    void floodUntilHeldUp(std::latch& isHeldUp)
    {
        const Script flood(Feed::updateCapacity, reportsOf({"a"}).front());
        busy->perform([&](SourceOutput& output) {
            const std::vector<SourceStep> steps = HandFedSource::stepsOf(flood, output);
            const Instant arrived = clock.now();
            output.sendReceived(steps, arrived);
            clock.onNextRead([&] { isHeldUp.count_down(); }); // The wait for room is timed from its start.
            output.sendReceived(steps, arrived);
        });
    }

    std::string lastMessage() const { return m_findings.alerts().back().message; }
    std::uint64_t applied() { return m_engine.totals().updates; }
    Rows alerted() const { return m_findings.stationsAlerted(); }

private:
    static EngineSettings settingsOf(const std::string& limit, std::size_t batchLimit)
    {
        EngineSettings settings = settingsWith(std::nullopt, {}, {"silent=" + limit, "flat=off"});
        settings.batchLimit = batchLimit;
        return settings;
    }

    void applied(const AppliedBatch& /*batch*/) override { afterBatch(m_batches++); }

    int m_batches = 0;
    FindingsLog m_findings;
    Engine m_engine;
};

} // namespace

/// A station whose updates wait for the engine is not silent.
class LiveBacklogTest : public QObject {
    Q_OBJECT

private slots:
    void onlyAStationThatHasCeasedIsSilent_data()
    {
        QTest::addColumn<bool>("hasQuietSource");
        QTest::addColumn<bool>("standsStill");
        QTest::newRow("one source") << false << false;
        QTest::newRow("beside a quiet source") << true << false;
        QTest::newRow("with a short stop") << false << true;
    }

    void onlyAStationThatHasCeasedIsSilent()
    {
        QFETCH(const bool, hasQuietSource);
        QFETCH(const bool, standsStill);
        constexpr int rounds = 2000;
        SlowEngine slow("2s", 1);
        // Four updates arrive in the time of one, so the last of them wait for 15 s.
        slow.afterBatch = [&](int batch) {
            if (batch < rounds) {
                slow.clock.advance(standsStill && batch == rounds * 3 / 4 ? 500ms : 10ms);
                slow.busy->send(slow.reportsOf({"a", "b", "c", "d"}), slow.clock.now());
                if (hasQuietSource && batch % 10 == 0) {
                    slow.quiet->send(slow.reportsOf({"quiet"}), slow.clock.now());
                }
            }
        };
        slow.busy->send(slow.reportsOf({"ceased"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 1U + 4 * rounds + (hasQuietSource ? rounds / 10 : 0));
        QCOMPARE(slow.alerted(), Rows{"ceased"});
    }

    void aWaitForRoomInTheFeedIsNoSilence()
    {
        SlowEngine slow("20s", 4);
        std::latch isHeldUp(1);
        slow.afterBatch = [&](int batch) {
            isHeldUp.wait();
            if (batch < 900) { // By then the feed has no room yet for the next block.
                slow.clock.advance(50ms);
            }
        };
        slow.floodUntilHeldUp(isHeldUp);
        slow.busy->send(slow.reportsOf({"a"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 2 * Feed::updateCapacity + 1);
        QCOMPARE(slow.alerted(), Rows());
    }

    void aFloodHidesNoFaultAtAnotherSource()
    {
        SlowEngine slow("2s", 4);
        std::latch isHeldUp(1);
        slow.afterBatch = [&](int batch) {
            if (batch > 0) {
                isHeldUp.wait();
            }
            if (batch < 900) { // All of this time is a wait for room.
                slow.clock.advance(50ms);
            }
        };
        slow.quiet->send(slow.reportsOf({"ceased"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 1U);
        slow.quiet->perform([](SourceOutput& output) { output.report(LinkEvent{LinkEventKind::Down, "refused"}); });
        slow.floodUntilHeldUp(isHeldUp);
        slow.busy->send(slow.reportsOf({"a"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 2 * Feed::updateCapacity + 2);
        QCOMPARE(slow.alerted(), (Rows{"source", "ceased"}));
    }

    void aSourceWhoseUpdatesWaitIsNotLost()
    {
        Fleet fleet;
        fleet.advanceClock(Time(0s));
        SourceStatus source;
        source.live = true;
        source.state = SourceStatus::State::Waiting;
        source.lastError = "refused";
        source.applied = 1;
        source.updatesWait = true;
        LostSources lost;
        const auto alertsAt = [&](Duration now) {
            return lost.check({&source, 1}, fleet, Time(now), Time(now), 0s).size();
        };
        QCOMPARE(alertsAt(0s), 0U);
        QCOMPARE(alertsAt(60s), 0U);
        source.updatesWait = false;
        QCOMPARE(alertsAt(61s), 0U);
        QCOMPARE(alertsAt(63s), 1U);
    }

    void aSilenceGoesOnAfterAWaitForRoom()
    {
        SlowEngine slow("2s", 4);
        std::latch isHeldUp(1);
        slow.afterBatch = [&](int batch) {
            if (batch > 0) {
                isHeldUp.wait();
                slow.clock.advance(batch < 900 ? 50ms : 0ms);
            }
        };
        slow.busy->send(slow.reportsOf({"ceased"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 1U);
        slow.floodUntilHeldUp(isHeldUp);
        const Instant listensAgain = slow.clock.now();
        for (const int round : {1, 2, 3}) {
            slow.busy->send(slow.reportsOf({"a"}), listensAgain + round * 900ms);
            QTRY_COMPARE(slow.applied(), 2 * Feed::updateCapacity + 1 + round);
            QCOMPARE(slow.alerted(), round < 3 ? Rows() : Rows{"ceased"});
        }
        QCOMPARE(slow.lastMessage(), "ceased has been silent for over 2 s");
    }

    void anUpdateThatWaitedMovesNoDeadlineBack_data()
    {
        QTest::addColumn<int>("secondsNewer");
        QTest::newRow("it is dropped as late") << -1;
        QTest::newRow("it is applied") << 1;
    }

    void anUpdateThatWaitedMovesNoDeadlineBack()
    {
        QFETCH(const int, secondsNewer);
        SlowEngine slow("2s", 100);
        slow.afterBatch = [](int /*batch*/) {};
        const Time start = slow.clock.utcNow();
        const Instant arrived = slow.clock.now();
        slow.quiet->send({{"a", start, {1}}}, arrived + 1500ms);
        QTRY_COMPARE(slow.applied(), 1U);
        slow.busy->send({{"a", start + secondsNewer * 1s, {2}}}, arrived);
        slow.busy->send({{"b", start, {1}}}, arrived + 3s);
        QTRY_COMPARE(slow.applied(), secondsNewer > 0 ? 3U : 2U);
        QCOMPARE(slow.alerted(), Rows());
        slow.busy->send({{"c", start, {1}}}, arrived + 4s);
        QTRY_COMPARE(slow.alerted(), Rows{"a"});
    }

    void aLateUpdateCountsAtItsPlaceInABatch()
    {
        SlowEngine slow("2s", 100);
        const Time start = slow.clock.utcNow();
        const Instant arrived = slow.clock.now();
        // The engine's own thread runs this for the first batch, so all that is sent here becomes one batch.
        slow.afterBatch = [&](int batch) {
            if (batch == 0) {
                slow.busy->send({{"a", start, {1}}}, arrived);
                slow.busy->send({{"a", start - 1h, {2}}}, arrived + 1500ms);
                slow.busy->send({{"b", start, {1}}}, arrived + 3s);
            }
        };
        slow.busy->send(slow.reportsOf({"ceased"}), slow.clock.now());
        QTRY_COMPARE(slow.applied(), 3U);
        QCOMPARE(slow.alerted(), Rows{"ceased"});
    }
};

QTEST_GUILESS_MAIN(LiveBacklogTest)
#include "live_backlog_test.moc"
