#include "engine/analysis/predictor/predictor_compiler.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace tidemark;
using namespace tidemark::test;

namespace {

const char* const input = "sim:uniform?stations=50&readings=100&updates=600";

/// Returns a predictor of the median that runs the code `misbehaves` from its 200th run on. On the CPU its clock
/// stands.
QByteArray predictorThat(const QByteArray& misbehaves)
{
    return R"(TIDEMARK_DOUBLE_OUTPUTS(median, runs);
        __device__ unsigned long long now() {
            unsigned long long t = 0;
        #ifdef __CUDA_ARCH__
            asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t));
        #endif
            return t;
        }
        struct Predictor { double runs; void scan(const Fleet&) {} void predict(const Fleet& fleet, Outputs& out) {
            if (++runs >= 200) { )" +
           misbehaves + " } out = {fleet.exactValue(fleet.count / 2), runs}; } };";
}

/// Cuts that predictor's columns off. Returns how many rows have them right, or -1 if a later one is not empty.
int cutOutputs(QByteArray& table)
{
    int right = 0;
    const QByteArrayList rows = table.trimmed().split('\n');
    table.clear();
    for (int i = 0; i < rows.size(); ++i) {
        const QByteArrayList cells = rows[i].split(',');
        table += cells.mid(0, 4).join(',') + '\n';
        const QByteArray outputs = cells.mid(4).join(',');
        if (right == i - 1 && outputs == cells.value(3) + ',' + QByteArray::number(i)) {
            right = i;
        } else if (i > 0 && outputs != ",") {
            return -1;
        }
    }
    return right;
}

QString emulatedProgram()
{
    return QCoreApplication::applicationDirPath() + "/emulated_tidemark";
}

Outcome runEmulated(const QString& troubles, const QStringList& arguments, bool withCompiler = true)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (!withCompiler) {
        environment.insert("PATH", "/nowhere");
    }
    environment.insert("TIDEMARK_EMULATED_GPU", troubles);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(emulatedProgram(), arguments);
    return outcomeOf(process);
}

/// Each line of the doctor's report without its text, such as "ok memory".
QStringList verdicts(const Outcome& outcome)
{
    QStringList lines = QString(outcome.out).split('\n', Qt::SkipEmptyParts);
    for (QString& line : lines) {
        line = line.left(23).simplified();
    }
    return lines;
}

} // namespace

#define NEED_EMULATION_IF(condition)                                                                                   \
    do {                                                                                                               \
        if ((condition) && !QFile::exists(emulatedProgram())) {                                                        \
            QSKIP("the emulated GPU needs a build with CUDA");                                                         \
        }                                                                                                              \
    } while (false)

class FaultCommandTest : public QObject {
    Q_OBJECT

private slots:
    void aBadPredictorCostsOnlyItsOwnColumn_data()
    {
        QTest::addColumn<QByteArray>("misbehaves");
        QTest::addColumn<QString>("troubles");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("causeOnCpu");
        const QByteArray traps = "__trap();";
        const QByteArray spins = "for (const auto start = now(); now() - start < 4000000000ULL;) {}";
        const char* const overdue = "has not returned within 2 s";
        QTest::newRow("cuda/traps") << traps << "" << "CUDA: " << "it trapped";
        QTest::newRow("cuda/spins") << spins << "" << overdue << "a run took longer than 2 s";
        QTest::newRow("emulated/traps") << traps << "dies=600" << "CUDA: " << "it trapped";
        QTest::newRow("emulated/spins") << spins << "hangs=600" << overdue << "a run took longer than 2 s";
    }

    void aBadPredictorCostsOnlyItsOwnColumn()
    {
        QFETCH(const QByteArray, misbehaves);
        QFETCH(const QString, troubles);
        QFETCH(const QString, cause);
        QFETCH(const QString, causeOnCpu);
        NEED_GPU_IF(troubles.isEmpty());
        NEED_EMULATION_IF(!troubles.isEmpty());
        if (const std::string lack = whyPredictorsCannotCompile(); !lack.empty()) {
            QSKIP(lack.c_str());
        }
        const ScratchFolder folder;
        const QStringList arguments = {"run",         input,
                                       "--backend",   "cuda",
                                       "--quantiles", "50",
                                       "--batch",     "16",
                                       "--predictor", folder.file("bad.cu", predictorThat(misbehaves)),
                                       "--record",    folder.file("r.tidemark"),
                                       "--summary",   folder.file("s.json")};
        const Outcome outcome = troubles.isEmpty() ? runProgram(arguments) : runEmulated(troubles, arguments);
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        QVERIFY2(outcome.err.count("The CPU has taken over") == 1 && outcome.err.contains(cause) &&
                     outcome.err.contains("bad.cu has stopped, because " + causeOnCpu),
                 qPrintable(outcome.err));

        const QByteArray expected = runProgram({"run", input, "--backend", "cpu", "--quantiles", "50"}).out;
        QByteArray table = outcome.out;
        const int predicted = cutOutputs(table);
        QVERIFY(troubles.isEmpty() ? predicted == 199 : predicted >= 199 && predicted < 600);
        QCOMPARE(table, expected);
        QCOMPARE(runProgram({"run", folder.file("r.tidemark"), "--backend", "cpu"}).out, outcome.out);
        const QJsonObject summary = QJsonDocument::fromJson(folder.read("s.json")).object();
        QCOMPARE(summary["backend"].toString(), "cpu");
        QCOMPARE(summary["gpu_faults"].toArray().size(), 1);
    }

    void aSoundPredictorGoesOnIfTheCpuHasACompiler()
    {
        NEED_EMULATION_IF(true);
        if (const std::string lack = whyPredictorsCannotCompile(); !lack.empty()) {
            QSKIP(lack.c_str());
        }
        const ScratchFolder folder;
        const QStringList arguments = {
            "run", input,     "--backend", "cuda",        "--quantiles",
            "50",  "--batch", "16",        "--predictor", folder.file("k.cu", predictorThat(""))};
        for (const bool withCompiler : {true, false}) {
            Outcome outcome = runEmulated("dies=600", arguments, withCompiler);
            QVERIFY2(outcome.status == 0 && outcome.err.contains("The CPU has taken over"), qPrintable(outcome.err));
            QCOMPARE(outcome.err.contains("k.cu has stopped") && outcome.err.contains("package g++"), !withCompiler);
            const int predicted = cutOutputs(outcome.out);
            QVERIFY(withCompiler ? predicted == 600 : predicted > 0 && predicted < 600);
        }
    }

    void aCapOnTheGpuChangesNoResult_data() { addBackendRows(); }

    void aCapOnTheGpuChangesNoResult()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        const QString fleet = "sim:uniform?updates=6000";
        const QByteArray expected = runProgram({"run", fleet, "--backend", "cpu"}).out;
        for (const QString cap : {"8M", "40M"}) {
            const Outcome outcome =
                runProgram({"run", fleet, "--backend", onGpu ? "cuda" : "cpu", "--gpu-memory", cap});
            QVERIFY2(outcome.status == 0 && outcome.out == expected, qPrintable(outcome.err));
            QCOMPARE(outcome.err.contains("The CPU has taken over"), onGpu && cap == "8M");
        }
    }

    void aCapOnTheHostRefusesNewStationsOnly()
    {
        QByteArray lines;
        const QByteArray readings = QByteArray("1,").repeated(999) + "1]}\n";
        for (int round = 0; round < 2; ++round) {
            for (int station = 0; station < 1000; ++station) {
                lines += "{\"station\":\"s" + QByteArray::number(station) + "\",\"values\":[" + readings;
            }
        }
        const ScratchFolder folder;
        const Outcome outcome = runProgram(
            {"run", folder.file("many.jsonl", lines), "--memory", "208M", "--summary", folder.file("s.json")});
        QVERIFY2(outcome.status == 0 && outcome.err.contains("--memory has no room"), qPrintable(outcome.err));
        const QJsonObject summary = QJsonDocument::fromJson(folder.read("s.json")).object();
        const int stations = summary["stations"].toInt();
        QVERIFY(stations > 100 && stations < 900);
        QCOMPARE(summary["updates"].toInt(), 2 * stations);
        QCOMPARE(summary["refused"].toInt(), 2000 - 2 * stations);
        QCOMPARE(summary["dropped"].toInt(), 2000 - 2 * stations);
    }

    void namesBeyondTheCapAreNotKept()
    {
        const ScratchFolder folder;
        const Outcome outcome = runProgram({"run", "sim:uniform?stations=50000&readings=2&updates=100000", "--memory",
                                            "194M", "--quiet", "--summary", folder.file("s.json")});
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        const QJsonObject summary = QJsonDocument::fromJson(folder.read("s.json")).object();
        QVERIFY(summary["stations"].toInt() > 100 && summary["stations"].toInt() < 5000);
        QCOMPARE(summary["updates"].toInt() + summary["refused"].toInt(), 100'000);
    }

    void badSizesAreWrongUsage()
    {
        for (const QStringList& options : QList<QStringList>{{"--memory", "512"},
                                                             {"--memory", "1M"},
                                                             {"--memory", "2,5G"},
                                                             {"--gpu-memory", "0M"},
                                                             {"--gpu-memory", "1e30G"},
                                                             {"--device", "one"},
                                                             {"--device=-1"}}) {
            const Outcome outcome = runProgram(QStringList{"run", input} + options);
            QVERIFY2(outcome.status == 2 && outcome.err.contains(options[0].section('=', 0, 0)),
                     qPrintable(outcome.err));
        }
        for (const QString size : {"1G", "1.5gb", "1024 MiB"}) {
            QCOMPARE(runProgram({"run", input, "--memory", size}).status, 0);
        }
    }

    void theDoctorPassesASoundCard_data()
    {
        QTest::addColumn<bool>("emulated");
        QTest::newRow("cuda") << false;
        QTest::newRow("emulated") << true;
    }

    void theDoctorPassesASoundCard()
    {
        QFETCH(const bool, emulated);
        NEED_GPU_IF(!emulated);
        NEED_EMULATION_IF(emulated);
        const ScratchFolder folder;
        const QString file = folder.file("odd.bin", QByteArray("\0\xff\r\n\x1a", 5).repeated(7'000'001));
        for (const auto& [arguments, bytes] : {std::pair(QStringList{"doctor"}, "100000007 bytes of a pattern"),
                                               std::pair(QStringList{"doctor", file}, "35000005 bytes of ")}) {
            const Outcome outcome = emulated ? runEmulated("", arguments) : runProgram(arguments);
            QVERIFY2(outcome.status == 0 && outcome.out.contains(bytes), outcome.out);
            for (const QString line : {"ok driver", "ok device", "ok memory", "ok link", "ok round trip",
                                       "ok cuda backend", "ok cpu backend"}) {
                QVERIFY2(verdicts(outcome).contains(line), outcome.out);
            }
        }
    }

    void theDoctorFindsTheTrouble_data()
    {
        QTest::addColumn<QString>("troubles");
        QTest::addColumn<QString>("verdict");
        QTest::newRow("no driver") << "driver=0" << "note driver";
        QTest::newRow("watchdog") << "watchdog=1" << "note watchdog";
        QTest::newRow("old driver") << "driver=12040" << "FAILED driver";
        QTest::newRow("old card") << "capability=61" << "FAILED device";
        QTest::newRow("busy card") << "busy=1" << "FAILED device";
        QTest::newRow("a bit flips") << "flips=1" << "FAILED round trip";
        QTest::newRow("a kernel dies") << "dies=3" << "FAILED cuda backend";
    }

    void theDoctorFindsTheTrouble()
    {
        QFETCH(const QString, troubles);
        QFETCH(const QString, verdict);
        NEED_EMULATION_IF(true);
        const Outcome outcome = runEmulated(troubles, {"doctor"});
        QVERIFY2(verdicts(outcome).contains(verdict) && verdicts(outcome).contains("ok cpu backend"), outcome.out);
        QCOMPARE(outcome.status, verdict.startsWith("FAILED") ? 1 : 0);
    }

    void theDoctorNeedsAGpuOnlyIfAsked()
    {
        QCOMPARE(runProgram({"doctor", "--backend", "cuda"}).status, gpuProblem().isEmpty() ? 0 : 1);
        const Outcome outcome = runProgram({"doctor", "--backend", "cpu"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(verdicts(outcome).contains("skipped round trip") && verdicts(outcome).contains("ok cpu backend"));
    }

    void theDoctorRefusesAFileThatShowsNothing()
    {
        const ScratchFolder folder;
        for (const QString& file : {folder.file("none"), folder.file("empty", {}), folder.file({})}) {
            const Outcome outcome = runProgram({"doctor", file});
            QVERIFY2(outcome.status == 1 && outcome.err.contains(file), qPrintable(outcome.err));
        }
    }
};

QTEST_GUILESS_MAIN(FaultCommandTest)
#include "fault_command_test.moc"
