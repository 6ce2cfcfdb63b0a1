#include "engine/analysis/predictor/cuda/cuda_code.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_watcher.h"
#include "engine/formats/text/line_splitter.h"
#include "tests/engine/analysis/predictor_runs.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QFile>

#include <cmath>
#include <map>

using namespace tidemark;
using namespace tidemark::test;

#define NEED_COMPILER()                                                                                                \
    do {                                                                                                               \
        if (const std::string cause = whyPredictorsCannotCompile(); triesGpu() && !cause.empty()) {                    \
            QSKIP(cause.c_str());                                                                                      \
        }                                                                                                              \
    } while (false)

namespace {

QByteArray example(const QString& name)
{
    QFile file(":/predictors/" + name);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

/// The body is on line 5.
QByteArray kernel(const QByteArray& outputs, const QByteArray& body)
{
    return "TIDEMARK_OUTPUTS(" + outputs + ");\nstruct Predictor {\n    int runs;\n" +
           "    __device__ void predict(const Fleet& fleet, Outputs& out) {\n" + body + "\n    }\n};";
}

/// It needs no GPU.
std::unique_ptr<CompiledPredictor> compiled(const std::string& path, const std::string& source)
{
    return triesGpu() ? compileForGpu(path, source, oldestArchitecture) : compileForCpu(path, source);
}

/// Empty if it compiles.
QString errorOf(const std::string& path)
{
    try {
        return compiled(path, readPredictor(path, decodeText)) ? "" : "no code";
    } catch (const PredictorError& error) {
        return error.what();
    }
}

} // namespace

class PredictorTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void theExamplesCompileHoweverTheyAreSaved()
    {
        NEED_COMPILER();
        for (const char* const name : {"median.cu", "trimmed_mean.cu", "widest_gap.cu", "filter.cu"}) {
            QCOMPARE(errorOf(m_folder.write(name, example(name))), "");
        }
        const QByteArray windows = "\xef\xbb\xbf" + example("median.cu").replace("\n", "\r\n") + "// \xe9";
        QCOMPARE(errorOf(m_folder.write("my \"own\" k\xc3\xa9rnel.cu", windows)), "");
        m_folder.write("mine.cuh", "constexpr float level = 2;");
        QCOMPARE(errorOf(m_folder.write("k.cu", "#include \"mine.cuh\"\n" + kernel("x", "out.x = level;"))), "");
    }

    void aCompileErrorNamesItsLine()
    {
        NEED_COMPILER();
        const QString error = errorOf(m_folder.write("k.cu", kernel("x", "out.x = nonsense;")));
        QVERIFY2(error.contains("k.cu(5): error") && error.contains("nonsense"), qPrintable(error));
        QVERIFY(errorOf(m_folder.write("k.cu", "")).contains("it needs TIDEMARK_OUTPUTS"));
        QVERIFY(errorOf(m_folder.write("k.cu", QByteArray("a\0", 2))).contains("it is not text"));
        QVERIFY(errorOf(m_folder.write("k.cu", QByteArray(2 << 20, ' '))).contains("at most 1 MiB"));
        QVERIFY(errorOf(m_folder.path("none.cu")).contains("No such file"));
    }

    void onlyAPredictorThatKeepsToItselfRunsWithinAPass_data()
    {
        QTest::addColumn<QByteArray>("source");
        QTest::addColumn<bool>("suitsPass");
        const auto add = [](const char* name, const QByteArray& before, const QByteArray& body, bool suitsPass) {
            QTest::newRow(name) << before + "\n" + kernel("x", body) << suitsPass;
        };
        add("members", "", "out.x = ++runs + fleet.value(0);", true);
        add("a table", "constexpr float table[] = {1, 5, 7};", "out.x = table[fleet.count % 3];", true);
        add("mathematics", "", "out.x = sin(fleet.exactValue(0)) + pow(fleet.exactValue(1), 0.3);", true);
        add("a variable", "__device__ int calls;", "out.x = ++calls;", false);
        add("a static variable", "", "static int calls; out.x = ++calls;", false);
        add("a shared variable", "", "__shared__ int seen[8]; out.x = ++seen[fleet.count % 8];", false);
        add("an atomic", "", "out.x = atomicAdd(&runs, 1);", false);
        add("a member's address", "", "out.x = __ldcg(&runs);", false);
        add("the thread's number", "", "if (threadIdx.x == 0) out.x = fleet.value(0);", false);
        add("printing", "", R"(printf("%u", fleet.count);)", false);
        QTest::newRow("a pointer to a member") << QByteArray(R"(TIDEMARK_OUTPUTS(x); struct Predictor {
            float last; float* at = &last;
            void predict(const Fleet& fleet, Outputs& out) { last = fleet.value(0); out.x = *at; } };)")
                                               << false;
        QTest::newRow("members that cannot be copied") << QByteArray(R"(TIDEMARK_OUTPUTS(x); struct Predictor {
            Predictor() = default; Predictor(const Predictor&) = delete;
            int runs; void predict(const Fleet&, Outputs& out) { out.x = ++runs; } };)")
                                                       << false;
        QTest::newRow("initialisers and constants") << QByteArray(R"(TIDEMARK_OUTPUTS(x);
            struct Ends { const float low = 0; float high = 1; };
            Ends measure(const Fleet& fleet) { return {fleet.value(0)}; }
            struct Predictor { const float gain = 2; void predict(Ends ends, Outputs& out) { out.x = gain * ends.low; } };)")
                                                    << true;
        QTest::newRow("an array by station") << QByteArray(R"(TIDEMARK_OUTPUTS(x);
            unsigned measure(const Fleet& fleet) { return fleet.station; }
            struct Predictor { int seen[1000000]; void predict(unsigned id, Outputs& out) { out.x = ++seen[id]; } };)")
                                             << true;
        for (const char* const name : {"median.cu", "trimmed_mean.cu", "widest_gap.cu", "filter.cu"}) {
            QTest::newRow(name) << example(name) << true;
        }
    }

    void onlyAPredictorThatKeepsToItselfRunsWithinAPass()
    {
        NEED_COMPILER();
        if (!triesGpu()) {
            QSKIP("only the GPU runs predictors within a pass");
        }
        QFETCH(const QByteArray, source);
        const auto code = compileForGpu("k.cu", source.toStdString(), oldestArchitecture);
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): a build without CUDA lacks the type.
        QTEST(static_cast<const CudaCode&>(*code).traits.suitsPass, "suitsPass");
    }

    void theWatcherCompilesAChangeOnceTheFileIsStable()
    {
        NEED_COMPILER();
        const QByteArray first = kernel("x", "out.x = 1;");
        const std::string path = m_folder.write("k.cu", first);
        ManualClock clock;
        PredictorWatcher watcher(
            path, decodeText, readPredictor(path, decodeText),
            [&](const std::string& source, const std::stop_token&) { return compiled(path, source); }, clock);
        const auto awaitWatcher = [&clock] { clock.awaitWaiter(clock.now() + PredictorWatcher::pollPeriod); };
        const auto poll = [&] {
            awaitWatcher();
            clock.advance(PredictorWatcher::pollPeriod);
            awaitWatcher();
            return watcher.take();
        };
        QVERIFY(!poll());
        QVERIFY(!poll());

        m_folder.write("k.cu", first.left(20));
        QVERIFY(!poll());
        m_folder.write("k.cu", kernel("x", "out.x = 2;"));
        QVERIFY(!poll());
        const std::optional<PredictorWatcher::Version> good = poll();
        QVERIFY(good && good->code && good->error.empty());
        QVERIFY(!poll());

        m_folder.write("k.cu", kernel("x", "out.x = ;"));
        QVERIFY(!poll());
        const std::optional<PredictorWatcher::Version> bad = poll();
        QVERIFY(bad && !bad->code && QString::fromStdString(bad->error).contains("k.cu(5)"));
    }

    void theMedianExampleEqualsP50_data()
    {
        QTest::addColumn<QString>("input");
        QTest::newRow("standard") << "sim:uniform?updates=6000";
        QTest::newRow("behind rank slices") << "sim:uniform?stations=4096&updates=6000";
        QTest::newRow("long updates") << "sim:uniform?stations=20&readings=20000&updates=300";
        QTest::newRow("often empty") << "sim:uniform?stations=1&readings=2&updates=300";
    }

    void theMedianExampleEqualsP50()
    {
        NEED_GPU_IF(triesGpu());
        QFETCH(const QString, input);
        for (const bool resident : triesGpu() ? std::vector{false, true} : std::vector{false}) {
            EngineSettings settings = settingsFor(example("median.cu"));
            settings.tuning.resident = resident;
            FindingsLog log;
            Engine engine(settings, {&log});
            engine.addSource({{input.toStdString()}, {}, maxSpeed, false});
            QVERIFY(engine.waitUntilDone(120s));
            QCOMPARE(engine.error(), "");
            const std::vector<FindingsLog::Row> rows = log.takeRows();
            QVERIFY(rows.size() >= 300);
            for (const FindingsLog::Row& row : rows) {
                QVERIFY(row.findings[0] == row.quantiles[0] ||
                        (std::isnan(row.findings[0]) && std::isnan(row.quantiles[0])));
            }
        }
    }

    void theMedianExampleEqualsP50ThroughTheWideningInAnyBatches()
    {
        NEED_GPU_IF(triesGpu());
        const Script script = {{"a", at(1), {0.1F}},
                               {"b", at(2), {}, {48'213'907}},
                               {"c", at(3), {}, {583'412.37}},
                               {"b", at(4), {-2.7F, -1}}};
        for (const std::size_t batchLimit : {1, 3, 100}) {
            EngineSettings settings = settingsFor(example("median.cu"));
            settings.batchLimit = batchLimit;
            std::string text;
            for (const FindingsLog::Row& row : rowsOf(settings, script)) {
                text += fmt::format("{} {};", row.quantiles[0], row.findings[0]);
            }
            QCOMPARE(text, "0.1 0.1;48213907 48213907;583412.37 583412.37;0.1 0.1;");
        }
    }

    void itSeesTheUpdateKeepsItsStateAndRunsWhenDue()
    {
        NEED_GPU_IF(triesGpu());
        EngineSettings settings = settingsFor(
            kernel("n, id, second", "out.n = ++runs; out.id = fleet.station; out.second = fleet.time / 1000000000;"));
        const Script script = {{"a", at(1), {1}}, {"b", at(4), {1}}, {"c", at(5), {1}}, {"a", at(9), {}}};
        const auto findings = [&](const char* every) {
            settings.prediction.every = PredictEvery::parse(every);
            std::string text;
            for (const FindingsLog::Row& row : rowsOf(settings, script)) {
                text += std::isnan(row.findings[0]) ? "-;" : fmt::format("{};", fmt::join(row.findings, " "));
            }
            return text;
        };
        QCOMPARE(findings("1"), "1 0 1;2 1 4;3 2 5;4 0 9;");
        QCOMPARE(findings("2"), "-;1 1 4;-;2 0 9;");
        QCOMPARE(findings("5s"), "1 0 1;-;2 2 5;-;");
    }

    void inAWindowItSeesTheFirstUpdate()
    {
        NEED_GPU_IF(triesGpu());
        EngineSettings settings = settingsFor(kernel("x", "out.x = ++runs;"));
        settings.snapshots = true;
        QCOMPARE(rowsOf(settings, randomScript(3)).at(0).findings.back(), 1);
    }

    void oneThatGivesUpThePassesLosesNothing_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::newRow("a look-up within a reduction")
            << QByteArray("out.x = fleet.sumOf([&](auto one) { return one.value() >= fleet.value(0); });");
        QTest::newRow("a look-up for each reading, many times")
            << QByteArray("out.x = 0; for (unsigned i = 0; i < 100 * fleet.count; ++i) {"
                          "out.x += fleet.value(i % fleet.count) >= fleet.value(0); } out.x /= 100;");
    }

    void oneThatGivesUpThePassesLosesNothing()
    {
        NEED_GPU_IF(triesGpu());
        QFETCH(const QByteArray, body);
        const Script script = randomScript(300, 20);
        const std::vector<FindingsLog::Row> expected =
            rowsOf(settingsFor(kernel("x, run", "out.run = ++runs; out.x = fleet.count;")), script);
        const std::vector<FindingsLog::Row> rows =
            rowsOf(settingsFor(kernel("x, run", "out.run = ++runs; " + body)), script);
        QCOMPARE(rows.size(), script.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            QCOMPARE(rows[i].findings, expected[i].findings);
        }
    }

    void savingReloadsItAndABadVersionChangesNothing()
    {
        NEED_GPU_IF(triesGpu());
        FindingsLog log;
        ManualClock clock;
        Engine engine(settingsFor(kernel("x", "out.x = ++runs;")), {&log}, Engine::Start::AtOnce, clock);
        const auto statusLater = [&] {
            clock.advance(PredictorWatcher::pollPeriod);
            return engine.prediction();
        };
        const auto next = [&] {
            return play(engine, {{"a", at(0), {1}}}) ? log.takeRows().at(0).findings : std::vector<double>();
        };
        QCOMPARE(next(), std::vector<double>{1});

        m_folder.write("k.cu", kernel("x", "out.x = ;"));
        QTRY_VERIFY_WITH_TIMEOUT(QString::fromStdString(statusLater().predictorError).contains("k.cu(5)"), 60'000);
        QCOMPARE(next(), std::vector<double>{2});
        m_folder.write("k.cu", kernel("count", ""));
        QTRY_VERIFY_WITH_TIMEOUT(QString::fromStdString(statusLater().predictorError).contains("another column"),
                                 60'000);
        QCOMPARE(next(), std::vector<double>{3});

        m_folder.write("k.cu", kernel("x, y", "out.x = ++runs; out.y = 7;"));
        QTRY_COMPARE_WITH_TIMEOUT(statusLater().outputs.size(), 2U, 60'000);
        QCOMPARE(engine.prediction().predictorError, "");
        QCOMPARE(next(), (std::vector<double>{1, 7}));
    }

    void aRecordingKeepsItsOutputsButDoesNotNameIt()
    {
        NEED_GPU_IF(triesGpu());
        EngineSettings settings = settingsFor(kernel("x", "out.x = ++runs;"));
        settings.prediction.rules = {"x > 2"};
        {
            Engine engine(settings);
            engine.startRecording(m_folder.path("run.tidemark"), true);
            QVERIFY(play(engine, randomScript(10)));
        }
        QVERIFY(!m_folder.read("run.tidemark").contains("k.cu"));
        FindingsLog log;
        Engine engine({}, {&log});
        engine.addSource({{m_folder.path("run.tidemark")}, {}, maxSpeed, false});
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.takeRows().at(9).findings, std::vector<double>{10});
        QCOMPARE(log.alerts().at(0).message, "x > 2: x is 3");
    }

private:
    EngineSettings settingsFor(const QByteArray& code) const
    {
        EngineSettings settings{triesGpu() ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("50")};
        settings.prediction.predictor = m_folder.write("k.cu", code);
        return settings;
    }

    static std::vector<FindingsLog::Row> rowsOf(const EngineSettings& settings, const Script& script)
    {
        FindingsLog log;
        Engine engine(settings, {&log});
        play(engine, script);
        return log.takeRows();
    }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(PredictorTest)
#include "predictor_test.moc"
