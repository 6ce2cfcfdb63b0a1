// Long sliding windows, against an engine that is sent each whole window as a plain update.

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/sources/live/live_output.h"
#include "tests/support/engine/backend_rows.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/sliding_script.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr std::size_t windowLength = 300;

/// Three stations with full windows. "c" is often silent for over a minute, and "b" needs float64 for a while.
Script trades()
{
    std::mt19937 random(4);
    Script script;
    for (int second = 0; second < 2600; ++second) {
        const bool isRare = second < 3 ? second == 2 : random() % 40 == 0;
        std::vector<double> added(second < 3 || second == 900 ? 290 : 1 + random() % 3);
        const auto drift = second / 50;
        std::ranges::generate(added, [&] { return static_cast<double>(random() % 40 + drift) - 20; });
        added.front() = added.front() == 0 ? -0.0 : added.front();
        added.front() += second == 1301 ? 1e-9 : 0;
        script.push_back({isRare ? "c" : second % 2 == 0 ? "a" : "b", at(1'700'000'000 + second), {}, added});
    }
    return script;
}

QByteArray asLines(const Script& script)
{
    std::string text;
    for (const Scripted& update : script) {
        text += fmt::format(R"({{"time":{},"station":"{}","values":[{}]}})"
                            "\n",
                            update.time.time_since_epoch() / 1s, update.station, fmt::join(update.wide, ","));
    }
    return QByteArray::fromStdString(text);
}

class LiveWindows final : public Source {
public:
    explicit LiveWindows(Script script) : m_script(std::move(script)) {}

    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        LiveOutput live(output, "script", "", {.values = {}, .station = {}, .time = {}, .window = windowLength});
        GatheredUpdates gathered;
        for (const Scripted& update : m_script) {
            gathered.add({update.station}, update.time, update.sent(), false);
            gathered.identities.push_back(static_cast<std::size_t>(update.time.time_since_epoch().count()));
        }
        gathered.arrived = systemClock().now();
        gathered.arrivalTime = systemClock().utcNow();
        live.deliver(gathered);
    }

private:
    Script m_script;
};

/// It also counts the updates that came as views.
class CountingRows final : public RowLog {
public:
    void applied(const AppliedBatch& applied) override
    {
        RowLog::applied(applied);
        views += std::ranges::count_if(applied.batch.updates,
                                       [&](const UpdateHeader& update) { return applied.batch.windowOf(update); });
    }

    std::size_t views = 0;
};

struct Run {
    explicit Run(const EngineSettings& settings) : engine(settings, {&log, &findings}) {}

    bool finish() { return engine.waitUntilDone(120s) && engine.error().empty(); }

    CountingRows log;
    FindingsLog findings;
    Engine engine;
};

} // namespace

class SlidingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendAndBatchRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        QFETCH_GLOBAL(const int, batchSize);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("0,30,50,100"), 60s,
                      static_cast<std::size_t>(batchSize)};
        m_settings.prediction.checks = m_settings.prediction.flags = true;
    }

    void resultsAreThoseOfWholeWindows()
    {
        Run whole(onCpu());
        QVERIFY(play(whole.engine, wholeWindows(trades(), windowLength)));
        Run sliding(m_settings);
        sliding.engine.addSource(tradesFile());
        QVERIFY(sliding.finish());

        QVERIFY(sliding.log.views > 2500);
        QCOMPARE(sliding.log.rows, whole.log.rows);
        QCOMPARE(sliding.findings.takeLines(), whole.findings.takeLines());
        QVERIFY(sliding.engine.entries() == whole.engine.entries());
        QVERIFY(sliding.engine.saveState().stations == whole.engine.saveState().stations);
    }

    void removingAnotherSourceKeepsWhatTheChecksHaveLearnt()
    {
        Run whole(onCpu());
        QVERIFY(play(whole.engine, wholeWindows(trades(), windowLength)));
        Run sliding(m_settings);
        sliding.engine.addSource(tradesFile());
        QVERIFY(sliding.finish());
        for (Engine* const engine : {&whole.engine, &sliding.engine}) {
            QVERIFY(play(*engine, {{"other", trades().back().time, {1}}}));
            engine->removeSource(engine->sources().back().id);
        }
        QVERIFY(sliding.engine.saveState().analysis == whole.engine.saveState().analysis);
    }

    void aReplayAndASeekAgreeWithTheRun()
    {
        const std::string recording = m_folder.path("trades.tidemark");
        Run first(m_settings);
        first.engine.startRecording(recording, true);
        first.engine.addSource(tradesFile());
        QVERIFY(first.finish());
        first.engine.stopRecording();
        first.engine.recording();

        Run replay(onCpu());
        replay.engine.addSource(fullSpeed({recording}));
        QVERIFY(replay.finish());
        QCOMPARE(replay.log.rows, first.log.rows);

        for (auto [spec, warmsUp] : {std::pair(fullSpeed({recording}), false), std::pair(tradesFile(), false),
                                     std::pair(tradesFile(), true)}) {
            m_settings.prediction.checks = m_settings.prediction.flags = warmsUp;
            spec.from = trades()[2000].time;
            Run later(m_settings);
            later.engine.addSource(spec);
            QVERIFY(later.finish());
            QCOMPARE(later.log.rows, Rows(first.log.rows.begin() + 2000, first.log.rows.end()));
        }
    }

    void aSnapshotShowsTheWholeWindow()
    {
        m_settings.snapshots = true;
        Run run(m_settings);
        SnapshotPointer shown;
        connect(
            &run.engine, &Engine::snapshotReady, &run.engine, [&](const SnapshotPointer& one) { shown = one; },
            Qt::QueuedConnection);
        const Scripted last = wholeWindows(trades(), windowLength).back();
        run.engine.watch({last.station});
        run.engine.addSource(tradesFile());
        QVERIFY(run.finish());
        run.engine.requestSnapshot();
        QTRY_VERIFY(shown != nullptr);
        QCOMPARE(shown->rows.at(0).readings, windowLength);
        QCOMPARE(shown->traces.at(0).readings->view().values(), last.wide);
        QCOMPARE(shown->waterfall->longest(), windowLength);
    }

    void liveUpdatesThatAreLateRepeatedOrPartlyMissingAddNothingWrong()
    {
        m_settings.expiry.reset();
        Script sent = trades();
        sent[700].wide.push_back(NAN);
        Script applied = wholeWindows(sent, windowLength);
        sent.insert(sent.begin() + 1500, Scripted(sent[1400]));
        sent.insert(sent.begin() + 801, Scripted(sent[800]));
        applied.insert(applied.begin() + 801, Scripted(applied[800]));

        Run whole(onCpu());
        QVERIFY(play(whole.engine, applied));
        Run live(m_settings);
        live.engine.addSource(fullSpeed({"script"}), std::make_unique<LiveWindows>(sent));
        QVERIFY(live.finish());
        QVERIFY(live.log.views > 2500);
        QCOMPARE(live.log.rows, whole.log.rows);
        QCOMPARE(live.engine.sources().front().losses.dropped, 1U);
        QCOMPARE(live.engine.sources().front().losses.missing, 1U);
    }

    void aPredictorSeesWholeWindows_data()
    {
        QTest::addColumn<QString>("own");
        QTest::newRow("its length") << "double(fleet.update.count)";
        QTest::newRow("its readings") << "fleet.update.exactValue(0) + fleet.update.value(fleet.update.count - 7)";
    }

    void aPredictorSeesWholeWindows()
    {
        QFETCH(const QString, own);
        const bool onGpu = m_settings.backend == BackendChoice::Cuda;
        if (const std::string why = onGpu ? whyPredictorsCannotCompile() : whyCpuPredictorsCannotCompile();
            !why.empty()) {
            QSKIP(why.c_str());
        }
        const QString text =
            "TIDEMARK_DOUBLE_OUTPUTS(own, third, holder);\n"
            "struct Predictor { __device__ void predict(const Fleet& fleet, Outputs& out) {\n"
            "out = {%1, fleet.exactValue(fleet.count / 3), double(fleet.stationAt(fleet.count / 2))};\n"
            "} };";
        m_settings.prediction.predictor = m_folder.write("own.cu", text.arg(own).toUtf8());
        Run whole(m_settings);
        QVERIFY(play(whole.engine, wholeWindows(trades(), windowLength)));
        Run sliding(m_settings);
        sliding.engine.addSource(tradesFile());
        QVERIFY(sliding.finish());
        const Rows expected = whole.findings.takeLines();
        QVERIFY(!expected.back().ends_with("nan"));
        QCOMPARE(sliding.findings.takeLines(), expected);
    }

private:
    EngineSettings onCpu() const
    {
        EngineSettings settings = m_settings;
        settings.backend = BackendChoice::Cpu;
        return settings;
    }

    SourceSpec tradesFile() const
    {
        SourceSpec spec = fullSpeed({m_folder.write("trades.jsonl", asLines(trades()))});
        spec.columns.window = windowLength;
        return spec;
    }

    ScratchFolder m_folder;
    EngineSettings m_settings;
};

QTEST_GUILESS_MAIN(SlidingTest)
#include "sliding_test.moc"
