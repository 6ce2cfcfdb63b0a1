#include "engine/pipeline/stage_threads.h"
#include "tests/support/engine/overlapped_run.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

#include <numeric>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// New names keep coming, so the table of names grows while the later stages read it.
Script scriptWithNewcomers(std::size_t length, const std::string& prefix)
{
    Script script = randomScript(length, 40);
    for (std::size_t i = 0; i < length; ++i) {
        script[i].station = prefix + (i % 20 == 0 ? std::to_string(i) : script[i].station);
    }
    return script;
}

} // namespace

class OverlapTest : public QObject {
    Q_OBJECT

private slots:
    void stagesHaveDifferentItemsAtOnce()
    {
        std::latch allBusy(3);
        std::array<std::vector<std::uint64_t>, 3> seen;
        const auto stage = [&](std::size_t which) {
            return [&, which](std::uint64_t item) {
                seen.at(which).push_back(item);
                if (item + which == 2) {
                    allBusy.arrive_and_wait();
                }
            };
        };
        StageThreads threads({stage(0), stage(1), stage(2)});
        std::vector<std::uint64_t> items(500);
        std::iota(items.begin(), items.end(), 0);
        std::ranges::for_each(items, [&](std::uint64_t /*item*/) { threads.start(); });
        threads.waitUntilFinished(items.size());
        QVERIFY(std::ranges::count(seen, items) == 3);
    }

    void aLoneItemStaysOnItsThread()
    {
        std::vector<std::thread::id> ids;
        const auto note = [&](std::uint64_t /*item*/) { ids.push_back(std::this_thread::get_id()); };
        StageThreads threads({note, note});
        threads.runHere();
        QVERIFY(ids == std::vector(2, std::this_thread::get_id()));
    }

    void theItemsBeforeAFaultStillGoThrough()
    {
        const auto failAtThird = [](std::uint64_t item) {
            if (item == 2) {
                throw std::length_error("it broke");
            }
        };
        StageThreads threads({failAtThird, [](std::uint64_t /*item*/) {}});
        for (int item = 0; item < 5; ++item) {
            threads.start();
        }
        threads.waitUntilFinished(5);
        threads.finish();
        QCOMPARE(threads.finished(), 2U);
        QVERIFY_THROWS_EXCEPTION(std::length_error, threads.rethrowFault());
    }

    void aTaskRunsAloneBetweenItsItems()
    {
        std::array<std::uint64_t, 3> done = {};
        const auto stage = [&](std::size_t which) { return [&, which](std::uint64_t /*item*/) { ++done.at(which); }; };
        StageThreads threads({stage(0), stage(1), stage(2)});
        std::vector<std::array<std::uint64_t, 3>> seen;
        std::vector<std::array<std::uint64_t, 3>> expected;
        for (std::uint64_t items = 0; items < 2000; items += 5) {
            threads.startTask([&] { seen.push_back(done); });
            expected.push_back({items, items, items});
            threads.start(5);
        }
        threads.waitUntilFinished(2000);
        QVERIFY(seen == expected);
    }

    void aTaskStillRunsAfterAFault()
    {
        std::latch ran(1);
        StageThreads threads({[](std::uint64_t /*item*/) { throw std::length_error("it broke"); }});
        threads.start(2);
        threads.startTask([&] { ran.count_down(); });
        ran.wait();
        QCOMPARE(threads.finished(), 0U);
    }

    void bothHalvesOfASnapshotAreOfOneMoment_data()
    {
        QTest::addColumn<bool>("checks");
        QTest::newRow("medians from the checks") << true;
        QTest::newRow("medians from the readings") << false;
    }

    /// A row's time comes from the fleet on the engine thread, and its median from the later stages on another.
    void bothHalvesOfASnapshotAreOfOneMoment()
    {
        QFETCH(const bool, checks);
        class Hurrying final : public BatchObserver {
        public:
            void applied(const AppliedBatch& /*applied*/) override { clock.advance(200ms); }
            ManualClock clock;
        } hurrying;
        Script script;
        for (int second = 0; second < 20'000; ++second) {
            script.push_back({std::to_string(second % 7), at(second), {static_cast<float>(second)}});
        }
        EngineSettings settings{.backend = BackendChoice::Cpu, .batchLimit = 50, .snapshots = true};
        settings.prediction.checks = checks;
        std::vector<StationRow> rows;
        {
            std::atomic<bool> asking = true;
            Engine engine(settings, {&hurrying}, Engine::Start::AtOnce, hurrying.clock);
            const auto keepRows = [&](const SnapshotPointer& snapshot) {
                rows.insert(rows.end(), snapshot->rows.begin(), snapshot->rows.end());
                if (asking) {
                    engine.requestSnapshot();
                }
            };
            connect(&engine, &Engine::snapshotReady, &engine, keepRows, Qt::DirectConnection);
            engine.requestSnapshot();
            const bool done = play(engine, script);
            asking = false;
            QVERIFY(engine.error().empty() && done);
        }
        QVERIFY(rows.size() > 70);
        for (const StationRow& row : rows) {
            QCOMPARE(row.median, toSeconds(row.lastTime.time_since_epoch()));
        }
    }

    void overlappingChangesNothing()
    {
        const Script script = scriptWithNewcomers(OverlappedRun::mostUpdates, "a");
        OneByOne expected(withAllAnalysis(), [&](Engine& engine) { play(engine, script); });
        QVERIFY(std::ranges::count(expected.findings.alerts(), true, &Alert::byRule) > 10);
        QVERIFY(std::ranges::count(expected.findings.alerts(), false, &Alert::byRule) > 10);

        OverlappedRun run(withAllAnalysis());
        QVERIFY(run.play({script}));
        QCOMPARE(run.appliedWhileHeld, 1U);
        QCOMPARE(run.rows.rows, expected.rows.rows);
        QCOMPARE(run.findings.takeLines(), expected.findings.takeLines());
        QVERIFY(run.findings.alerts() == expected.findings.alerts());
        QVERIFY(run.engine.saveState() == expected.state);
    }

    /// The order among sources depends on the batches, so it is taken from the recording.
    void severalSourcesReplayOneByOne()
    {
        const std::string path = m_folder.path("run.tidemark");
        OverlappedRun run(withAllAnalysis());
        run.engine.startRecording(path, true);
        constexpr std::size_t each = OverlappedRun::mostUpdates / 2;
        QVERIFY(run.play({scriptWithNewcomers(each, "a"), scriptWithNewcomers(each, "b")}));
        run.engine.stopRecording();
        QCOMPARE(run.engine.recording()->updates, 2 * each);

        OneByOne replay(withAllAnalysis(), [&](Engine& engine) { engine.addSource(fullSpeed({path})); });
        QCOMPARE(run.rows.rows, replay.rows.rows);
        QCOMPARE(run.findings.takeLines(), replay.findings.takeLines());
        QVERIFY(run.findings.alerts() == replay.findings.alerts());
    }

    void anObserverThatThrowsInMidRunStopsTheEngine()
    {
        class Failing final : public RowLog {
            void applied(const AppliedBatch& applied) override
            {
                if (rows.size() > 5000) {
                    throw std::runtime_error("it broke");
                }
                RowLog::applied(applied);
            }
        } log;
        Engine engine(withAllAnalysis(), {&log});
        QVERIFY(play(engine, randomScript(60'000)));
        QCOMPARE(engine.error(), "it broke");
        QCOMPARE(engine.totals().updates, log.rows.size());
        QCOMPARE(engine.sources().front().state, SourceStatus::State::Finished);
    }

private:
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(OverlapTest)
#include "overlap_test.moc"
