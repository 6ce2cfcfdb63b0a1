// What is particular to predictors on the CPU: their compiler, and the guards around their code.

#include "engine/analysis/predictor/predictor_watcher.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDir>
#include <QScopeGuard>

#include <cmath>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// It counts its runs, and runs `misbehaves` in the tenth.
QByteArray tenthRunThat(const QByteArray& misbehaves)
{
    return R"(
        TIDEMARK_OUTPUTS(run);
        int deep(volatile char* above) { volatile char room[900] = {*above}; return deep(room) + room[1]; }
        __noinline__ int huge(int at) { volatile char room[50000000]; room[at] = 1; return room[at]; }
        int noResult(int runs) { if (runs == 0) return 1; }
        struct Predictor {
            volatile int runs, zero;
            int few[4];
            void predict(const Fleet& fleet, Outputs& out) { out.run = runs = runs + 1; if (runs == 10) { )" +
           misbehaves + " } } };";
}

/// Empty if it compiles.
QString errorOf(const std::string& path, const QByteArray& source, const std::stop_token& stop = {})
{
    try {
        return compileForCpu(path, source.toStdString(), stop) ? "" : "no code";
    } catch (const PredictorError& error) {
        return error.what();
    }
}

auto withVariable(const char* name, const QByteArray& value)
{
    const QByteArray before = qgetenv(name);
    qputenv(name, value);
    return qScopeGuard([=] { before.isNull() ? qunsetenv(name) : qputenv(name, before); });
}

} // namespace

class CpuPredictorTest : public QObject {
    Q_OBJECT

private slots:
    void aBadOneIsStoppedAndAllElseGoesOn_data()
    {
        QTest::addColumn<QByteArray>("source");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* name, const QByteArray& misbehaves, const char* cause) {
            QTest::newRow(name) << tenthRunThat(misbehaves) << cause;
        };
        add("a trap", "__trap();", "it trapped");
        add("an assertion", "assert(runs < 10);", "it trapped");
        add("a wild pointer", "*(volatile int*)(4096L + zero) = 1;", "memory that is not its own");
        add("past its members", "int* volatile at = few; at[50000000] = 1;", "memory that is not its own");
        add("past an array", "static volatile int seen[4]; seen[runs] = 1;", "outside an array");
        add("no result", "out.run = noResult(runs);", "without its result");
        add("recursion", "char top = 0; out.run = deep(&top);", "overflowed its stack");
        add("a huge array", "out.run = huge(runs);", "overflowed its stack");
        add("a loop", "while (true) {}", "longer than 0.2 s");
        add("a loop of look-ups", "while (true) { out.run += fleet.sum(0, 1) + fleet.value(0); }", "longer than 0.2 s");
#ifdef __x86_64__
        add("a division", "out.run = runs / zero;", "by zero");
#endif
        const auto addScan = [](const char* name, const QByteArray& body, const char* cause) {
            const QByteArray scan = "void scan(const Fleet&) { if (runs == 9) { " + body + " } } void predict";
            QTest::newRow(name) << tenthRunThat("").replace("void predict", scan) << cause;
        };
        addScan("recursion in a scan", "__syncthreads(); char top = 0; if (gridThread() == 700) zero = deep(&top);",
                "overflowed its stack");
        addScan("different barriers", "if (threadIdx.x == 3) __syncthreads(); else __syncwarp();",
                "wait for each other");
    }

    void aBadOneIsStoppedAndAllElseGoesOn()
    {
        QFETCH(const QByteArray, source);
        QFETCH(const QString, cause);
        const Script script = randomScript(30);
        RowLog plain;
        {
            Engine engine({BackendChoice::Cpu}, {&plain});
            QVERIFY(play(engine, script));
        }
        RowLog log;
        FindingsLog findings;
        Engine engine(settingsFor(source), {&log, &findings});
        QVERIFY(play(engine, script));
        QCOMPARE(engine.error(), "");
        QVERIFY(engine.prediction().predictorStopped);
        const QString error = engine.prediction().predictorError.c_str();
        QVERIFY2(error.contains("k.cu has stopped") && error.contains(cause), qPrintable(error));
        QCOMPARE(log.rows, plain.rows);
        const std::vector<FindingsLog::Row> rows = findings.takeRows();
        for (std::size_t i = 0; i < script.size(); ++i) {
            QCOMPARE(rows.at(i).findings.at(0), i < 9 ? static_cast<double>(i + 1) : NAN);
        }
    }

    void aMendedFileRunsAgain()
    {
        FindingsLog log;
        ManualClock clock;
        Engine engine(settingsFor(tenthRunThat("__trap();")), {&log}, Engine::Start::AtOnce, clock);
        QVERIFY(play(engine, randomScript(12)));
        QVERIFY(engine.prediction().predictorStopped);

        m_folder.write("k.cu", tenthRunThat(""));
        QTRY_VERIFY_WITH_TIMEOUT((clock.advance(PredictorWatcher::pollPeriod), !engine.prediction().predictorStopped),
                                 60'000);
        QCOMPARE(engine.prediction().predictorError, "");
        QVERIFY(play(engine, {{"new", at(1000), {1}}}));
        QCOMPARE(log.takeRows().back().findings, std::vector<double>{1});
    }

    void noneOfItsCodeRunsUnguarded()
    {
        const QByteArray atStart = "int early() { __builtin_trap(); } int first = early();";
        QVERIFY(errorOf("k.cu", atStart + tenthRunThat("")).contains("must start as a constant"));
    }

    void withoutACompilerItNamesThePackage()
    {
        const auto restore = withVariable("PATH", m_folder.path("empty").c_str());
        QVERIFY(errorOf("k.cu", tenthRunThat("")).contains("install the package g++"));
    }

    void anyPathWillDoAndNothingIsLeftBehind()
    {
        const QString odd = m_folder.file("-a \"b' $c;\\ \n:1: d");
        QVERIFY(QDir().mkpath(odd + "/tmp"));
        const auto restore = withVariable("TMPDIR", (odd + "/tmp").toLocal8Bit());
        QFile header(odd + "/mine.cuh");
        QVERIFY(header.open(QFile::WriteOnly) && header.write("\nconstexpr int level = LEVEL;") > 0 && header.flush());

        const QString path = odd + "/@k \".cu";
        const QByteArray source = "#include \"mine.cuh\"\n" + tenthRunThat("out.run = level;");
        QCOMPARE(errorOf(path.toStdString(), "#define LEVEL 1\n" + source), "");
        QVERIFY(errorOf(path.toStdString(), source).contains(odd + "/mine.cuh(2): error"));
        QVERIFY(errorOf(path.toStdString(), "\n\n#include <cmath>").contains(path + "(3): error"));
        std::stop_source stop;
        stop.request_stop();
        QVERIFY(errorOf(path.toStdString(), source, stop.get_token()).contains("has not compiled"));
        QVERIFY(QDir(odd + "/tmp").isEmpty());
    }

private:
    EngineSettings settingsFor(const QByteArray& code) const
    {
        EngineSettings settings{BackendChoice::Cpu};
        settings.tuning.gpuTimeout = 200ms;
        settings.prediction.predictor = m_folder.write("k.cu", code);
        return settings;
    }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(CpuPredictorTest)
#include "cpu_predictor_test.moc"
