#include "engine/pipeline/intake/feed.h"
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
                slow.busy->send(slow.reportsOf({"a", "b", "c", "d"}), slow.clock);
                if (hasQuietSource && batch % 10 == 0) {
                    slow.quiet->send(slow.reportsOf({"quiet"}), slow.clock);
                }
            }
        };
        slow.busy->send(slow.reportsOf({"ceased"}), slow.clock);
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
        const Script flood(Feed::updateCapacity, slow.reportsOf({"a"}).front());
        slow.busy->perform([&](SourceOutput& output) {
            const std::vector<SourceStep> steps = HandFedSource::stepsOf(flood, output);
            const Instant arrived = slow.clock.now();
            output.sendReceived(steps, arrived);
            slow.clock.onNextRead([&] { isHeldUp.count_down(); }); // The wait for room is timed from its start.
            output.sendReceived(steps, arrived);
        });
        slow.busy->send(slow.reportsOf({"a"}), slow.clock);
        QTRY_COMPARE(slow.applied(), 2 * flood.size() + 1);
        QCOMPARE(slow.alerted(), Rows());
    }

    void aLateUpdateCountsAtItsPlaceInABatch()
    {
        SlowEngine slow("2s", 100);
        const Time start = slow.clock.utcNow();
        const Instant arrived = slow.clock.now();
        // The engine's own thread runs this for the first batch, so all that is sent here becomes one batch.
        slow.afterBatch = [&](int batch) {
            const auto send = [&](const Script& script, Duration after) {
                slow.busy->perform([&](SourceOutput& output) {
                    output.sendReceived(HandFedSource::stepsOf(script, output), arrived + after);
                });
            };
            if (batch == 0) {
                send({{"a", start, {1}}}, 0s);
                send({{"a", start - 1h, {2}}}, 1500ms);
                send({{"b", start, {1}}}, 3s);
            }
        };
        slow.busy->send(slow.reportsOf({"ceased"}), slow.clock);
        QTRY_COMPARE(slow.applied(), 3U);
        QCOMPARE(slow.alerted(), Rows{"ceased"});
    }
};

QTEST_GUILESS_MAIN(LiveBacklogTest)
#include "live_backlog_test.moc"
