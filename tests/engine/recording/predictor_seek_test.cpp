#include "engine/analysis/predictor/fingerprint.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_state.h"
#include "tests/engine/recording/json_lines.h"
#include "tests/engine/recording/output_log.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDir>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Its state has 4 MB, and it sees the ids and the width.
constexpr const char* byStation = R"(
TIDEMARK_DOUBLE_OUTPUTS(id, seen, lowest, wide);
struct Predictor {
    unsigned seen[1000000];
    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        out.id = fleet.station;
        out.seen = ++seen[fleet.station];
        out.lowest = fleet.stationAt(0);
        out.wide = fleet.wide;
    }
};)";

/// So many names pass that the first are forgotten. One stays, and has needed a wide index once.
Script passingStations()
{
    Script script;
    for (int i = 0; i < 54'000; ++i) {
        script.push_back({"s" + std::to_string(i), at(i), std::vector<float>(1, static_cast<float>(i % 7))});
        if (i % 5 == 3) {
            script.push_back({"steady", at(i), {9}});
        }
    }
    script[4].wide = {1'234'567.891};
    return script;
}

} // namespace

class PredictorSeekTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("50"), 60s, 500};
        m_settings.prediction.predictor = m_folder.write("k.cu", countingMedian(false).c_str());
    }

    void aSeekGivesTheOutputsOfAnUnbrokenRun_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("every");
        QTest::newRow("its own recording") << "own" << "7";
        QTest::newRow("its own recording, by time") << "own" << "20s";
        QTest::newRow("a recording with another schedule") << "other" << "7";
        QTest::newRow("a file") << "file" << "20s";
    }

    void aSeekGivesTheOutputsOfAnUnbrokenRun()
    {
        QFETCH(const QString, input);
        QFETCH(const QString, every);
        const Script script = randomScript(3000);
        const PredictEvery schedule = PredictEvery::parse(every.toStdString());
        m_settings.prediction.every = input == "own" ? schedule : PredictEvery();
        record(script, m_settings, m_recording);
        m_settings.prediction.every = schedule;

        OutputLog log;
        Engine engine(m_settings, {&log});
        const SourceId source = engine.addSource(
            fullSpeed({input == "file" ? m_folder.write("a.jsonl", asJsonLines(script)) : m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        const Rows all = log.take();
        QVERIFY(all.size() == script.size() && countWithOutputs(all) > 100);
        for (const std::size_t update : {300, 1500, 0, 2900}) {
            const std::uint64_t before = engine.predictor().work.updates;
            engine.seek(source, script[update].time);
            QVERIFY(engine.waitUntilDone(60s));
            QCOMPARE(log.take(), linesFrom(script[update].time, script, all));
            if (update == 2900) { // Only its own keyframes spare it the way from the start.
                QCOMPARE(engine.predictor().work.updates - before < script.size(), input == "own");
            }
        }

        const Rows round = linesFrom(script[2950].time, script, all);
        const std::uint64_t before = engine.totals().updates;
        engine.setLoop(source, TimeSpan{script[2950].time, script.back().time});
        engine.seek(source, script[2950].time);
        QTRY_VERIFY_WITH_TIMEOUT(engine.totals().updates >= before + 3 * round.size(), 60'000);
        const Rows looped = log.take();
        for (std::size_t i = 0; i < looped.size(); ++i) {
            QCOMPARE(looped[i], round[i % round.size()]);
        }
    }

    void aStateBeyondTheMembersIsRebuilt_data()
    {
        QTest::addColumn<QByteArray>("outside");
        QTest::addColumn<QByteArray>("members");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<bool>("isSaved");
        const auto row = [](const char* name, const char* outside, const char* members, const char* body, bool saved) {
            QTest::newRow(name) << QByteArray(outside) << QByteArray(members) << QByteArray(body) << saved;
        };
        row("a global", "__device__ float sum = 3;", "", "out.x = sum += fleet.count;", false);
        row("a static", "", "", "static float sum; out.x = sum += fleet.count;", false);
        row("a pointer", "", "float sums[2]; float* sum = sums;",
            "out.x = sums[0] + sums[1]; *sum += 1; sum = sums + fleet.count % 2;", false);
        row("a table", "__device__ const float weights[] = {3, 1, 4};", "float sum;",
            "out.x = sum += weights[fleet.count % 3] + (fleet.exactValue(0) < fleet.sum(0, 2));", true);
        row("a scan", "",
            "unsigned sum; __device__ void scan(const Fleet& fleet) {"
            "  const unsigned all = reduceBlock(fleet.count, [](unsigned a, unsigned b) { return a + b; });"
            "  if (gridThread() == 0) { atomicAdd(&sum, all); } }",
            "out.x = sum;", true);
    }

    void aStateBeyondTheMembersIsRebuilt()
    {
        QFETCH(const QByteArray, outside);
        QFETCH(const QByteArray, members);
        QFETCH(const QByteArray, body);
        QFETCH(const bool, isSaved);
        const QByteArray source = "TIDEMARK_OUTPUTS(x);\n" + outside + "\nstruct Predictor {" + members +
                                  "\n__device__ void predict(const Fleet& fleet, Outputs& out) {" + body + "} };";
        m_folder.write("k.cu", source);
        if (whyPredictorsCannotCompile().empty() && !members.contains('*')) {
            QCOMPARE(compileForGpu("k.cu", source.toStdString(), oldestArchitecture)->hasOtherVariables, !isSaved);
        }
        m_settings.prediction.every.updates = 100;
        const Script script = randomScript(3000);
        record(script, m_settings, m_recording);

        OutputLog log;
        Engine engine(m_settings, {&log});
        const SourceId input = engine.addSource(fullSpeed({m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        const Rows expected = linesFrom(script[2700].time, script, log.take());
        QVERIFY(countWithOutputs(expected) >= 3);
        QCOMPARE(engine.saveState().analysis.keys.size(), isSaved ? 1U : 0U);
        engine.seek(input, script[2700].time);
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.take(), expected);
    }

    void aRecordingBegunInMidRunHasTheState()
    {
        const Script script = randomScript(200);
        OutputLog log;
        {
            Engine engine(m_settings, {&log});
            QVERIFY(play(engine, {script.begin(), script.begin() + 100}));
            engine.startRecording(m_recording, true);
            log.take();
            QVERIFY(play(engine, {script.begin() + 100, script.end()}));
        }
        const Rows live = log.take();
        QVERIFY(live.back().ends_with("runs=200"));
        QCOMPARE(replayFrom(Time::min()), live);
    }

    void idsAndWidthAreThoseOfTheUnbrokenRun()
    {
        m_folder.write("k.cu", byStation);
        m_settings.prediction.every.updates = 101;
        m_settings.batchLimit = 20'000;
        const Script script = passingStations();
        OutputLog live;
        {
            // Like a keyframe, the state that the recording starts with lacks the forgotten stations.
            const auto start = std::ranges::lower_bound(script, at(52'000), {}, &Scripted::time);
            Engine engine(m_settings, {&live});
            QVERIFY(play(engine, {script.begin(), start}));
            QVERIFY(engine.totals().stations < 51'000);
            engine.startRecording(m_recording, true);
            QVERIFY(play(engine, {start, script.end()}));
        }
        const Rows expected = linesFrom(at(53'000), script, live.take());
        QVERIFY(std::ranges::any_of(expected, [](const std::string& line) {
            return line.find(" id=53") != std::string::npos && line.ends_with("wide=1");
        }));
        QCOMPARE(replayFrom(at(53'000)), expected);
    }

    void aSavedStateCarriesIt()
    {
        m_folder.write("k.cu", byStation);
        m_settings.prediction.every.updates = 7;
        const Script script = randomScript(200);
        OutputLog log;
        Engine first(m_settings, {&log});
        QVERIFY(play(first, {script.begin(), script.begin() + 100}));
        const FleetState state = first.saveState();
        QVERIFY(state.analysis.state.size() < 2000); // The zeros take no room.
        log.take();
        QVERIFY(play(first, {script.begin() + 100, script.end()}));
        const Rows expected = log.take();

        m_settings.backend = BackendChoice::Cpu;
        Engine second(m_settings, {&log});
        second.restoreState(state);
        QVERIFY(play(second, {script.begin() + 100, script.end()}));
        QCOMPARE(log.take(), expected);
    }

    void aDamagedStateIsRefused()
    {
        PredictorState state{{{1, 4}, 6, Width::Wide}, 7, -3, std::string(1000, '\0')};
        state.members[300] = state.members[999] = 'x';
        AnalysisState saved;
        addPredictorState({}, "other", saved);
        addPredictorState(state, "key", saved);
        QVERIFY(findPredictorState(saved, "key", 1000) == state);
        QVERIFY(!findPredictorState(saved, "none", 1000));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, findPredictorState(saved, "key", 999));
        for (std::size_t size = saved.state.size(); size-- > 0;) {
            saved.state.resize(size);
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, findPredictorState(saved, "key", 1000));
        }
        QVERIFY(state.fleet.fits(2) && !state.fleet.fits(3));
        for (const FleetShape& shape : {FleetShape{{4, 4}, 6}, {{1, 6}, 6}, {{1, 4}, maxStations + 1}, {{}, 6}}) {
            QVERIFY(!shape.fits(2));
        }
    }

    void theFingerprintFollowsIncludes()
    {
        const std::string source = "  # include \"parts/a.h\"\n#include <missing>\n";
        const auto fingerprintWith = [&](const QByteArray& inner) {
            const ScratchFolder folder;
            QDir().mkpath(folder.file("parts"));
            folder.write("parts/a.h", "#include \"b.h\"\n#include \"a.h\"\n");
            folder.write("parts/b.h", inner);
            return fingerprintOf(folder.path("k.cu"), source);
        };
        QCOMPARE(fingerprintWith("int a;"), fingerprintWith("int a;"));
        QVERIFY(fingerprintWith("int a;") != fingerprintWith("int b;"));
        QVERIFY(fingerprintOf("k.cu", "int a;") != fingerprintOf("k.cu", "int b;"));
    }

private:
    Rows replayFrom(Time from)
    {
        OutputLog log;
        Engine engine(m_settings, {&log});
        SourceSpec spec = fullSpeed({m_recording});
        spec.from = from;
        engine.addSource(spec);
        engine.waitUntilDone(60s);
        return log.take();
    }

    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("a.tidemark");
    EngineSettings m_settings;
};

QTEST_GUILESS_MAIN(PredictorSeekTest)
#include "predictor_seek_test.moc"
