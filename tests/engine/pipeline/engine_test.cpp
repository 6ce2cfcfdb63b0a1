#include "engine/pipeline/intake/feed.h"
#include "tests/support/engine/backend_rows.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"
#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#include <atomic>
#include <cmath>
#include <latch>
#include <limits>
#include <map>
#include <set>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// The contract with expiry, for finite readings and times in order.
Rows expectedRows(const Script& script, const Quantiles& levels, Duration expiry)
{
    Rows rows;
    Oracle oracle;
    std::map<std::string, StationId> ids;
    std::map<StationId, Time> last;
    for (const Scripted& update : script) {
        for (const auto& [id, time] : last) {
            if (update.time - time > expiry) {
                oracle.apply({id, {}});
            }
        }
        const StationId id = ids.emplace(update.station, ids.size()).first->second;
        oracle.apply({id, update.readings});
        last[id] = update.time;
        const std::vector<Entry> entries = oracle.entries();
        rows.push_back(rowOf(update.station, entries.size(), Oracle::quantiles(entries, levels)));
    }
    return rows;
}

} // namespace

/// Every test here runs on every backend at every batch size.
class EngineTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendAndBatchRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        QFETCH_GLOBAL(const int, batchSize);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu,
                      Quantiles::parse("0,50,100"),
                      {},
                      static_cast<std::size_t>(batchSize)};
        m_log.rows.clear();
    }

    void nanAndNegativeZero()
    {
        constexpr float inf = std::numeric_limits<float>::infinity();
        std::vector<float> many(40, -0.0F);
        many[17] = NAN;
        Engine engine(m_settings, {&m_log});
        QVERIFY(play(engine, {{"never", at(0), {NAN}},
                              {"a", at(1), {NAN, -0.0F, inf, 2, -inf}},
                              {"a", at(2), {NAN, inf}},
                              {"b", at(3), many},
                              {"a", at(4), {}},
                              {"b", at(5), {}}}));
        QCOMPARE(m_log.rows, (Rows{"a 2 0,2,2", "b 41 0,0,2", "a 39 0,0,0", "b 0 "}));
        QCOMPARE(engine.totals().losses.missing, 7U);
        QCOMPARE(engine.stationNames(), (Rows{"a", "b"}));
    }

    void expiryCountsTheIncomingUpdate()
    {
        m_settings.expiry = 10s;
        Engine engine(m_settings, {&m_log});
        QVERIFY(
            play(engine,
                 {{"a", at(0), {1}}, {"b", at(10), {2}}, {"b", at(11), {2}}, {"b", at(11), {2}}, {"a", at(12), {3}}}));
        QCOMPARE(m_log.rows, (Rows{"a 1 1,1,1", "b 2 1,2,2", "b 1 2,2,2", "b 1 2,2,2", "a 2 2,3,3"}));
        QCOMPARE(engine.totals().updates, 5U);
        QCOMPARE(engine.totals().latency.count, 5U);
    }

    void expiryAgainstTheOracle()
    {
        m_settings.expiry = 60s;
        const Script script = randomScript(3000);
        Engine engine(m_settings, {&m_log});
        QVERIFY(play(engine, script));
        QCOMPARE(m_log.rows, expectedRows(script, m_settings.quantiles, 60s));
    }

    void cpuTakesOverFromSavedState()
    {
        m_settings.expiry = 60s;
        const Script script = randomScript(1000);
        Engine first(m_settings, {&m_log});
        QVERIFY(play(first, {script.begin(), script.begin() + 617}));

        m_settings.backend = BackendChoice::Cpu;
        Engine second(m_settings, {&m_log});
        second.restoreState(first.saveState());
        QVERIFY(second.entries() == first.entries());
        QVERIFY(second.saveState() == first.saveState());
        QVERIFY(play(second, {script.begin() + 617, script.end()}));
        QCOMPARE(m_log.rows, expectedRows(script, m_settings.quantiles, 60s));
    }

    void liveUpdatesThatAreLateOrEarlyAreDropped()
    {
        const ManualClock clock;
        const Time now = clock.utcNow();
        m_settings.expiry = 10min;
        Engine engine(m_settings, {&m_log}, Engine::Start::AtOnce, clock);
        QVERIFY(play(
            engine,
            {{"a", now, {1}}, {"a", now - 1s, {8}}, {"wrong", now + 2h, {9}}, {"b", now - 5s, {2}}, {"a", now, {3}}},
            true));
        QCOMPARE(m_log.rows, (Rows{"a 1 1,1,1", "b 2 1,2,2", "a 2 2,3,3"}));
        QCOMPARE(engine.totals().losses.dropped, 2U);
        QCOMPARE(engine.totals().clock, now);
        QCOMPARE(engine.sources().front().messages.size(), 2U);
    }

    void staleStationsAreCounted()
    {
        Script script = {{"once", at(0), {1}},
                         {"slow", at(0), {1}},
                         {"withdrawn", at(0), {}},
                         {"died", at(0), {1}},
                         {"died", at(1), {1}}};
        for (int second = 1; second <= 100; ++second) {
            script.push_back({second == 30 ? "slow" : "busy", at(second), {1}});
        }
        Engine engine(m_settings);
        QVERIFY(play(engine, script));
        QCOMPARE(engine.totals().staleStations, 2U);
        QCOMPARE(engine.totals().readingsHeld, 4U);
    }

    void removingASourceRemovesItsStations()
    {
        Engine engine(m_settings, {&m_log});
        QVERIFY(play(engine, {{"a", at(900), {1}}}));
        QVERIFY(play(engine, {{"b", at(5), {2, 3}}}));
        engine.removeSource(engine.sources().front().id);
        QVERIFY(engine.entries() == (std::vector<Entry>{{2, 0}, {3, 0}}));
        QCOMPARE(engine.stationNames(), Rows{"b"});
        QCOMPARE(engine.totals().clock, at(5));
    }

    /// Both rings of the feed fill up and wrap around.
    void slowReaderLosesNothing()
    {
        class Stalling final : public RowLog {
        public:
            void applied(const AppliedBatch& applied) override
            {
                feedIsFull.wait();
                RowLog::applied(applied);
            }

            std::latch feedIsFull{1};
        } log;
        Script script;
        Rows expected;
        for (int i = 0; i < 40'000; ++i) {
            const auto value = static_cast<float>(i);
            script.push_back({"a", at(i), std::vector(i > 34'000 ? 1000 : 1, value)});
            expected.push_back(rowOf("a", script.back().readings.size(), std::vector(3, value)));
        }
        class Filling final : public Source {
        public:
            Filling(const Script& script, std::latch& feedIsFull) : m_script(script), m_feedIsFull(feedIsFull) {}

            bool isLive() const override { return false; }

            void run(SourceOutput& output) override
            {
                for (std::size_t i = 0; i < m_script.size(); ++i) {
                    if (i == Feed::updateCapacity) {
                        m_feedIsFull.count_down();
                    }
                    sendScripted(m_script[i], output);
                }
            }

        private:
            const Script& m_script;
            std::latch& m_feedIsFull;
        };
        Engine engine(m_settings, {&log});
        engine.addSource(fullSpeed({"script"}), std::make_unique<Filling>(script, log.feedIsFull));
        QVERIFY(engine.waitUntilDone(120s));
        QCOMPARE(log.rows, expected);
    }

    void atMostOneSnapshotIsInFlight()
    {
        m_settings.snapshots = true;
        ManualClock clock;
        Engine engine(m_settings, {}, Engine::Start::AtOnce, clock);
        std::vector<SnapshotPointer> snapshots;
        connect(
            &engine, &Engine::snapshotReady, &engine, [&](const SnapshotPointer& s) { snapshots.push_back(s); },
            Qt::QueuedConnection);
        engine.addSource({{"sim:ocean"}, {}, maxSpeed, false});
        engine.requestSnapshot();
        QTRY_COMPARE(snapshots.size(), 1U);
        clock.advance(1s);
        const std::uint64_t before = engine.totals().updates;
        QTRY_VERIFY_WITH_TIMEOUT(engine.totals().updates > before + 1000, 60'000);
        QCoreApplication::processEvents();
        QCOMPARE(snapshots.size(), 1U);
        engine.requestSnapshot();
        QTRY_COMPARE(snapshots.size(), 2U);
        QCOMPARE(snapshots[1]->stationsKept + snapshots[1]->newStations.size(), 300U);
    }

    void snapshotsComeBetweenSlowBatchesAndSourcesTakeTurns()
    {
        class Slow final : public RowLog {
        public:
            void applied(const AppliedBatch& applied) override
            {
                clock.advance(20ms);
                served.insert(applied.source);
                sources = served.size();
                mostInARow = std::max(mostInARow, ++inARow);
                ++batches;
            }

            ManualClock clock;
            std::set<SourceId> served;
            std::atomic<std::size_t> sources = 0;
            std::atomic<int> batches = 0;
            int inARow = 0;
            int mostInARow = 0;
        } log;
        m_settings.snapshots = true;
        std::atomic<bool> asking = true;
        {
            Engine engine(m_settings, {&log}, Engine::Start::AtOnce, log.clock);
            const auto askAgain = [&] {
                log.inARow = 0;
                if (asking) {
                    engine.requestSnapshot();
                }
            };
            connect(&engine, &Engine::snapshotReady, &engine, askAgain, Qt::DirectConnection);
            engine.requestSnapshot();
            for (int source = 0; source < 3; ++source) {
                engine.addSource({{"sim:uniform?stations=4&readings=4"}, {}, maxSpeed, false});
            }
            QTRY_VERIFY(log.batches > 9 && log.sources == 3);
            engine.removeAllSources();
            QVERIFY(engine.sources().empty());
            asking = false;
            engine.totals(); // Once this is answered, the engine's thread asks for no more.
        }
        QVERIFY(log.mostInARow <= 18); // The 14 that may be in flight, and one more from each source.
    }

    void failureCrossesTheThreadAsAValue()
    {
        class Failing final : public RowLog {
            void applied(const AppliedBatch& /*applied*/) override { throw std::runtime_error("it broke"); }
        } log;
        Engine engine(m_settings, {&log});
        engine.addSource({{"sim:ocean"}, {}, maxSpeed, false});
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(engine.error(), "it broke");
    }

private:
    EngineSettings m_settings;
    RowLog m_log;
};

QTEST_GUILESS_MAIN(EngineTest)
#include "engine_test.moc"
