#include "engine/recording/recording_reader.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QScopeGuard>

#include <latch>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// A live source that sends its updates and then stays open until the latch is released.
class LingeringSource final : public Source {
public:
    LingeringSource(Script script, const std::latch& mayEnd) : m_script(std::move(script)), m_mayEnd(mayEnd) {}

    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        m_script.run(output);
        m_mayEnd.wait();
    }

private:
    ScriptedSource m_script;
    const std::latch& m_mayEnd;
};

/// Returns once the alerts that were held back for grouping are out.
void finish(Engine& engine)
{
    engine.stopSources();
    engine.totals();
}

Rows from(const Rows& all, const Script& script, Time target)
{
    return {all.begin() + (std::ranges::lower_bound(script, target, {}, &Scripted::time) - script.begin()), all.end()};
}

} // namespace

class PredictionTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("25,99"), 60s, 500};
        m_settings.prediction = {.forecast = true,
                                 .horizon = 1min,
                                 .checks = true,
                                 .limits = {"range=0,48", "silent=50s"},
                                 .flags = true,
                                 .rules = {"p25 > 11 for 3s", "forecast < 24.5", "count < 50"},
                                 .predictor = {},
                                 .every = {}};
    }

    void findingsDependOnNeitherBatchesNorBackend()
    {
        const Script script = randomScript(3000);
        EngineSettings plainest = m_settings;
        plainest.backend = BackendChoice::Cpu;
        plainest.batchLimit = 1;
        FindingsLog expected;
        Engine reference(plainest, {&expected});
        QVERIFY(play(reference, script));
        finish(reference);
        const Rows rows = expected.takeLines();
        QVERIFY(reference.prediction().forecast->score.forecasts > 200);
        for (const char* const cause : {"range", "silent", "p25 > 11 for 3s", "forecast < 24.5", "count < 50"}) {
            QVERIFY2(std::ranges::count(expected.alerts(), cause, &Alert::cause) > 0, cause);
        }
        for (const std::size_t batch : {1U, 7U, 4096U}) {
            m_settings.batchLimit = batch;
            FindingsLog log;
            Engine engine(m_settings, {&log});
            QVERIFY(play(engine, script));
            finish(engine);
            QCOMPARE(log.takeLines(), rows);
            QVERIFY(log.alerts() == expected.alerts());
        }
    }

    void aSavedStateGoesOnWithTheSameFindings()
    {
        const Script script = randomScript(2000);
        FindingsLog first;
        Engine engine(m_settings, {&first});
        QVERIFY(play(engine, {script.begin(), script.begin() + 1200}));
        first.takeRows();
        m_settings.backend = BackendChoice::Cpu;
        FindingsLog second;
        Engine successor(m_settings, {&second});
        successor.restoreState(engine.saveState());
        QVERIFY(play(engine, {script.begin() + 1200, script.end()}));
        QVERIFY(play(successor, {script.begin() + 1200, script.end()}));
        QCOMPARE(second.takeLines(), first.takeLines());
    }

    void replayAndSeekGiveTheSameFindings_data()
    {
        QTest::addColumn<bool>("stateSaved");
        QTest::newRow("from the analysis state in a keyframe") << true;
        QTest::newRow("from the start, for other settings") << false;
    }

    void replayAndSeekGiveTheSameFindings()
    {
        QFETCH(const bool, stateSaved);
        const Script script = randomScript(9000, 800);
        FindingsLog live;
        Engine expected(m_settings, {&live});
        QVERIFY(play(expected, script));
        const Rows all = live.takeLines();
        {
            EngineSettings settings = m_settings;
            settings.prediction.horizon = stateSaved ? 1min : 2min;
            settings.batchLimit = 8; // Batches that overlap could put the third keyframe off beyond the end.
            Engine recorded(settings);
            recorded.startRecording(m_recording, true);
            QVERIFY(play(recorded, script));
        }
        RecordingReader reader(m_recording);
        QVERIFY(reader.entry(reader.progress().chunks - 1)->keyframe.firstPart >= 2);

        FindingsLog log;
        Engine engine(m_settings, {&log});
        const SourceId source = engine.addSource(fullSpeed({m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.takeLines(), all);
        for (const double place : {0.97, 0.0, 0.6, 0.35}) {
            const Time target = TimeSpan{script.front().time, script.back().time}.at(place);
            engine.seek(source, target);
            QVERIFY(engine.waitUntilDone(60s));
            QCOMPARE(log.takeLines(), from(all, script, target));
            QCOMPARE(engine.prediction().forecast->score.error, expected.prediction().forecast->score.error);
        }
    }

    void aRecordingBegunInMidRunKeepsWhatWasLearnt()
    {
        const Script script = randomScript(2000);
        FindingsLog live;
        Engine engine(m_settings, {&live});
        QVERIFY(play(engine, {script.begin(), script.begin() + 1200}));
        engine.startRecording(m_recording, true);
        live.takeRows();
        QVERIFY(play(engine, {script.begin() + 1200, script.end()}));
        engine.stopRecording();
        QCOMPARE(engine.recording()->updates, 800U);

        FindingsLog replayed;
        Engine second(m_settings, {&replayed});
        second.addSource(fullSpeed({m_recording}));
        QVERIFY(second.waitUntilDone(60s));
        QCOMPARE(replayed.takeLines(), live.takeLines());
    }

    void aReplayGivesEachRecordedAlertOnce()
    {
        m_settings.prediction.rules.emplace_back("latency > 1ns");
        FindingsLog live;
        {
            Engine engine(m_settings, {&live});
            engine.startRecording(m_recording, true);
            QVERIFY(play(engine, randomScript(1000)));
            finish(engine);
        }
        QCOMPARE(std::ranges::count(live.alerts(), "latency > 1ns", &Alert::cause), 1);
        m_settings.prediction.rules.pop_back();
        PredictionSettings withoutRange = m_settings.prediction;
        withoutRange.limits = {"silent=50s"};
        for (const PredictionSettings& prediction : {m_settings.prediction, withoutRange, PredictionSettings()}) {
            m_settings.prediction = prediction;
            FindingsLog replayed;
            Engine engine(m_settings, {&replayed});
            engine.addSource(fullSpeed({m_recording}));
            QVERIFY(engine.waitUntilDone(60s));
            finish(engine);
            QVERIFY(std::ranges::is_permutation(replayed.alerts(), live.alerts()));
        }
    }

    void aRuleSeesOneUpdateInsideABatch()
    {
        m_settings.prediction = {};
        m_settings.prediction.rules = {"p99 > 30"};
        Script script(3000, {"a", at(0), {1}});
        script[1234].readings = {31};
        FindingsLog log;
        Engine engine(m_settings, {&log});
        QVERIFY(play(engine, script));
        QCOMPARE(log.alerts().size(), 1U);
        QCOMPARE(log.alerts().front().message, "p99 > 30: p99 is 31");
    }

    void anIdleLiveSourceAlertsByTheWallClock()
    {
        m_settings.expiry.reset();
        m_settings.prediction.rules = {"p99 > 1.5 for 1s"};
        m_settings.prediction.limits = {"silent=300ms"};
        FindingsLog log;
        ManualClock clock;
        std::latch mayEnd(1);
        Engine engine(m_settings, {&log}, Engine::Start::AtOnce, clock);
        engine.startRecording(m_recording, true);
        {
            const auto endSource = qScopeGuard([&mayEnd] { mayEnd.count_down(); });
            // By the data's clock, b's update would make a overdue at once, and b would never become overdue.
            const Script script = {{"a", at(0), {1}}, {"b", at(100), {2}}};
            engine.addSource(fullSpeed({"script"}), std::make_unique<LingeringSource>(script, mayEnd));
            QTRY_COMPARE_WITH_TIMEOUT(engine.totals().updates, 2U, 60'000);
            QCOMPARE(log.alerts().size(), 0U);
            const auto waitHalfASecond = [&] { // In one leap it would count as time that Tidemark stood still.
                for (int half = 0; half < 2; ++half) {
                    clock.advance(250ms);
                    engine.error();
                    engine.error();
                }
            };
            waitHalfASecond();
            QTRY_COMPARE_WITH_TIMEOUT(engine.prediction().alerts, 2U, 60'000);
            QCOMPARE(std::ranges::count(log.alerts(), "silent", &Alert::cause), 2);
            waitHalfASecond();
            QTRY_COMPARE_WITH_TIMEOUT(log.alerts().size(), 3U, 60'000);
        }
        const std::vector<Alert> live = log.alerts();
        QCOMPARE(std::ranges::count(live, at(100) + 300ms, &Alert::time), 1);
        QCOMPARE(std::ranges::count(live, "p99 > 1.5 for 1s: p99 is 2", &Alert::message), 1);
        engine.stopRecording();
        finish(engine);

        FindingsLog replayed;
        Engine second(m_settings, {&replayed});
        second.addSource(fullSpeed({m_recording}));
        QVERIFY(second.waitUntilDone(60s));
        for (const Alert& alert : live) {
            QCOMPARE(std::ranges::count(replayed.alerts(), alert), 1);
        }
    }

    void theForecastCanBeTurnedOnInMidRun()
    {
        const PredictionSettings prediction = std::exchange(m_settings.prediction, {});
        const Script script = randomScript(2000);
        RowLog plain;
        RowLog changed;
        Engine reference(m_settings, {&plain});
        Engine engine(m_settings, {&changed});
        QVERIFY(play(reference, script));
        QVERIFY(play(engine, {script.begin(), script.begin() + 500}));
        engine.setPrediction(prediction);
        QVERIFY(play(engine, {script.begin() + 500, script.end()}));
        QCOMPARE(changed.rows, plain.rows);
        QVERIFY(engine.prediction().forecast->score.forecasts > 100);
    }

private:
    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("run.tidemark");
    EngineSettings m_settings;
};

QTEST_GUILESS_MAIN(PredictionTest)
#include "prediction_test.moc"
