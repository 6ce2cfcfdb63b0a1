#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

using namespace tidemark::test;

namespace {

const char* const workedExample = R"({"station":"b1","time":"2026-01-01T00:00:00Z","values":[1.5,1.7,2.2,2.3,2.6]})"
                                  "\n"
                                  R"({"station":"b2","time":"2026-01-01T00:00:01Z","values":[2.4,2.5,2.6]})"
                                  "\n"
                                  R"({"station":"b3","time":"2026-01-01T00:00:02Z","values":[2.8]})"
                                  "\n"
                                  R"({"station":"b2","time":"2026-01-01T00:00:02.5Z","values":[2.5,2.7,2.9,3.0]})"
                                  "\n";

} // namespace

class CommandLineTest : public QObject {
    Q_OBJECT

private slots:
    void workedExampleEndToEnd()
    {
        const Outcome run =
            runProgram({"run", m_folder.file("example.jsonl", workedExample), "--quantiles", "50,99.9", "--sorted",
                        m_folder.file("sorted.csv"), "--summary", m_folder.file("summary.json")});
        QCOMPARE(run.status, 0);
        QCOMPARE(run.out,
                 "time,station,count,p50,p99.9\n2026-01-01T00:00:00Z,b1,5,2.2,2.6\n2026-01-01T00:00:01Z,b2,8,2.4,2.6\n"
                 "2026-01-01T00:00:02Z,b3,9,2.4,2.8\n2026-01-01T00:00:02.500Z,b2,10,2.6,3\n");
        QCOMPARE(m_folder.read("sorted.csv"),
                 "value,station\n1.5,b1\n1.7,b1\n2.2,b1\n2.3,b1\n2.5,b2\n2.6,b1\n2.7,b2\n2.8,b3\n2.9,b2\n3,b2\n");
        const QJsonObject written = summary();
        QVERIFY(run.err.startsWith("backend: " + written["backend"].toString() + " on "));
        QCOMPARE(written["updates"], 4);
        QCOMPARE(written["skipped"], 0);
        QCOMPARE(written["dropped"], 0);
        QVERIFY(written["seconds"].toDouble() > 0);
        const QJsonValue latency = written["latency_us"];
        QVERIFY(latency["p50"].toDouble() > 0 && latency["p50"].toDouble() <= latency["p99"].toDouble() &&
                latency["p99"].toDouble() <= latency["max"].toDouble());
    }

    void realBuoys()
    {
        NEED_DATA();
        const Outcome run = runProgram({"run", dataPath("ndbc/latest_obs"), "--value", "WTMP"});
        QCOMPARE(run.status, 0);
        QVERIFY(run.out.startsWith("time,station,count,p1,p5,p25,p50,p75,p95,p99\n"));
        QCOMPARE(run.out.count('\n'), 1 + 62'461);
        QVERIFY(run.out.endsWith("\n2026-05-21T22:20:00Z,TWCO1,518,2.9,5.4,11.9,19.7,27.1,29.9,31.2\n"));
        QVERIFY(run.err.contains("--expire"));
    }

    void outputIsTheSameEverywhere_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::addColumn<QString>("input");
        for (const char* backend : {"cpu", "cuda"}) {
            QTest::addRow("%s/buoys", backend) << backend << "";
            QTest::addRow("%s/uniform", backend) << backend << "sim:uniform?stations=40&updates=5000";
        }
    }

    void outputIsTheSameEverywhere()
    {
        QFETCH(const QString, backend);
        QFETCH(QString, input);
        NEED_GPU_IF(backend == "cuda");
        if (input.isEmpty()) {
            NEED_DATA();
            input = dataPath("ndbc/latest_obs");
        }
        const QStringList common = {"run", input, "--expire", "6h", "--backend"};
        const Outcome reference = runProgram(common + QStringList{"cpu"});
        QVERIFY(reference.out.count('\n') > 5000);
        for (const char* batch : {"1", "37", "100000"}) {
            QVERIFY2(runProgram(common + QStringList{backend, "--batch", batch}).out == reference.out, batch);
        }
    }

    void mistakesAreNamed_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* arguments, int status, const char* message) {
            QTest::newRow(arguments) << status << message;
        };
        row("run", 2, "INPUT is required");
        row("run FILE --frobnicate", 2, "--frobnicate");
        row("run FILE --expire 6", 2, R"(--expire: "6" is not a length of time)");
        row("run FILE --quantiles 50,101", 2, R"(--quantiles: "101")");
        row("run FILE --batch 0", 2, "--batch");
        row("run FILE --speed fast", 2, "--speed");
        row("run FILE --backend tpu", 2, "--backend");
        row("run FILE --sorted FILE", 2, "would be overwritten");
        row("run FOLDER --sorted FOLDER/new.csv", 2, "among the inputs");
        row("run FILE --sorted FOLDER/new.csv --summary FOLDER/./new.csv", 2, "two outputs");
        row("run sim:uniform?station=3", 2, R"(no parameter "station")");
        row("bench --fast", 2, "--fast");
        row("--after 1s", 2, "--screenshot");
        row("--screenshot picture.doc", 2, "picture.doc");
        row("run nowhere.csv", 1, "nowhere.csv: No such file or directory");
        row("nowhere.csv", 1, "nowhere.csv: No such file or directory");
        row("run FILE --value WTEMP", 1, R"(t.csv: no column "WTEMP"; it has time, value)");
        row("run FILE --station buoy", 1, R"(no column "buoy")");
        row("run FILE --summary nowhere/s.json", 1, "cannot write nowhere/s.json");
        row("run -", 1, "stdin: it is empty");
        row("FILE", 1, "no display");
    }

    void mistakesAreNamed()
    {
        QFETCH(const int, status);
        QFETCH(const QString, message);
        const QString file = m_folder.file("t.csv", "time,value\n1,2\n");
        const Outcome run = runProgram(QString(QTest::currentDataTag())
                                           .split(' ')
                                           .replaceInStrings("FILE", file)
                                           .replaceInStrings("FOLDER", m_folder.file("")));
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
        QCOMPARE(run.status, status);
        QCOMPARE(run.out, "");
    }

    void badRowsAreSkippedOrFatal()
    {
        const QString file = m_folder.file("bad.csv", "value\n1\n" + QByteArray("x\n").repeated(100));
        const Outcome lenient = runProgram({"run", file, "--quiet"});
        QCOMPARE(lenient.status, 0);
        QCOMPARE(lenient.out, "");
        QVERIFY(lenient.err.contains(R"(bad.csv:3: "x" is not a number)"));
        QCOMPARE(lenient.err.count("bad.csv:") - lenient.err.count("bad.csv: "), 5);
        QVERIFY(lenient.err.contains("skipped: 100,"));
        const Outcome strict = runProgram({"run", file, "--strict"});
        QCOMPARE(strict.status, 1);
        QVERIFY(strict.err.contains("tidemark: " + file + ":3: "));
        QCOMPARE(runProgram({"run", m_folder.file("worse.csv", "value\nx\n")}).status, 1);
    }

    void standardInputIsLive()
    {
        const Outcome run = runProgram(
            {"run", "-", "--quantiles", "50", "--summary", m_folder.file("summary.json")},
            "{\"station\":\"=a\",\"time\":5,\"values\":[1e5]}\n{\"station\":\"=a\",\"time\":4,\"values\":[2]}\n"
            "{\"station\":\"=a\",\"time\":6,\"values\":[]}");
        QCOMPARE(run.out,
                 "time,station,count,p50\n1970-01-01T00:00:05Z,\"'=a\",1,100000\n1970-01-01T00:00:06Z,\"'=a\",0,\n");
        QCOMPARE(summary()["dropped"], 1);
        QCOMPARE(runProgram({"run", "-"}, "time,value\n2200-01-01,1\n").status, 1);
    }

    void stopsCleanly()
    {
        QCOMPARE(runProgram({"run", "sim:ocean", "--speed", "1", "--for", "100ms"}).status, 0);

        QProcess endless;
        endless.start(programPath(),
                      {"run", "sim:ocean", "--speed", "100000", "--summary", m_folder.file("summary.json")});
        QVERIFY(endless.waitForReadyRead());
        kill(static_cast<pid_t>(endless.processId()), SIGINT);
        const Outcome run = outcomeOf(endless);
        QCOMPARE(run.status, 0);
        QCOMPARE(run.out.count('\n') - 1, summary()["updates"].toInteger());
    }

    void outputThatCannotBeWritten()
    {
        const auto shell = [](const QString& script) {
            QProcess process;
            process.start("bash", {"-o", "pipefail", "-c", script, programPath()});
            return outcomeOf(process);
        };
        QCOMPARE(shell(R"("$0" run sim:ocean | head -1)").status, 0);
        const Outcome full = shell(R"("$0" run sim:ocean > /dev/full)");
        QCOMPARE(full.status, 1);
        QVERIFY(full.err.contains("No space left"));

        shell(R"("$0" run 'sim:ocean?updates=1' --summary /dev/stdout > )" + m_folder.file("both.txt"));
        QVERIFY(m_folder.read("both.txt").startsWith("time,") && m_folder.read("both.txt").contains("latency_us"));
    }

    void aStalledReaderCannotPreventTheStop()
    {
        const QByteArray path = m_folder.file("pipe").toUtf8();
        QCOMPARE(mkfifo(path.constData(), 0600), 0);
        pollfd unread{open(path.constData(), O_RDWR | O_CLOEXEC), POLLOUT, 0};
        const auto closePipe = qScopeGuard([&unread] { close(unread.fd); });
        QProcess process;
        process.setStandardOutputFile(path);
        // timeout(1) passes a signal on twice, which must count as one request to stop.
        process.start("timeout", {"--preserve-status", "600", programPath(), "run", "sim:ocean"});
        QTRY_VERIFY_WITH_TIMEOUT(poll(&unread, 1, 0) == 0, 60'000); // The pipe is full.
        process.terminate();
        const Outcome stalled = outcomeOf(process);
        QCOMPARE(stalled.status, 1);
        QVERIFY(stalled.err.contains("reader had stalled"));
    }

    void screenshotNeedsNoDisplay()
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
            environment.remove(name);
        }
        QProcess window;
        window.setProcessEnvironment(environment);
        // The alert shows that the demonstration has begun, and the signal then brings the picture forward.
        window.start(programPath(), {"--screenshot", m_folder.file("window.png"), "--after", "10m", "--summary",
                                     m_folder.file("summary.json"), "--alert", "count > 0", "--alerts", "-"});
        QVERIFY(window.waitForReadyRead(60'000));
        window.terminate();
        const Outcome run = outcomeOf(window);
        QCOMPARE(run.status, 0);
        QVERIFY(m_folder.read("window.png").startsWith("\x89PNG"));
        QVERIFY(summary()["updates"].toInteger() > 0);
    }

private:
    QJsonObject summary() const { return QJsonDocument::fromJson(m_folder.read("summary.json")).object(); }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(CommandLineTest)
#include "command_line_test.moc"
