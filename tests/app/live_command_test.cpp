#include "tests/support/live/peers.h"
#include "tests/support/live/web_server.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Runs tidemark until it ends or prints the text on standard error, and then stops it.
Outcome runUntilMessage(const QStringList& arguments, const QString& text)
{
    Peer program("tidemark", arguments);
    const auto printed = [&] { return program.printedErrors().contains(text); };
    if (!QTest::qWaitFor([&] { return printed() || program.state() == QProcess::NotRunning; }, 60'000)) {
        QTest::qFail(qPrintable("no message has \"" + text + "\": " + program.printedErrors()), __FILE__, __LINE__);
    }
    program.terminate();
    const QString earlier = program.printedErrors();
    Outcome outcome = outcomeOf(program);
    outcome.err.prepend(earlier);
    return outcome;
}

} // namespace

class LiveCommandTest : public QObject {
    Q_OBJECT

private slots:
    void twoSourcesOfOneStationLoseNothing()
    {
        const ScratchFolder folder;
        const QByteArray lines = QByteArray("a,1\n").repeated(50'000);
        Peer monitor("tidemark", {"run", folder.file("one", lines), folder.file("two", lines), "--follow"});
        QTRY_COMPARE_WITH_TIMEOUT(monitor.printed().count('\n'), 100'001, 20'000);
    }

    void severalSourcesRunAtOnceAndTheDocsSenderWorks()
    {
        NEED_PROGRAM("python3");
        const ScratchFolder folder;
        const QString port = freePort();
        Peer monitor("tidemark", {"run", "tcp-listen://:" + port, "-", folder.file("log", "file,1\n"), "--follow",
                                  "--summary", folder.file("summary")});
        monitor.send("pipe,2\nnonsense\n");
        QTRY_VERIFY(monitor.printedErrors().contains("listening on"));
        QFile docs(":/wire-formats.md");
        QVERIFY(docs.open(QIODevice::ReadOnly));
        const QString sender = QString(docs.readAll()).section("```python\n", 1).section("```", 0, 0);
        QVERIFY(sender.count('\n') <= 10);
        const Peer python("python3", {"-c", QString(sender).replace("9000", port)});
        QTRY_VERIFY(monitor.printed().contains(",buoy-9,") && monitor.printed().contains(",file,") &&
                    monitor.printed().contains(",pipe,"));
        monitor.terminate();
        QCOMPARE(outcomeOf(monitor).status, 0);
        const QJsonObject summary = QJsonDocument::fromJson(folder.read("summary")).object();
        QCOMPARE(summary["sources"].toArray().size(), 3);
        QCOMPARE(summary["skipped"].toInt(), 1);
        QCOMPARE(summary["received"].toInt(), summary["updates"].toInt() + 1);
    }

    void silenceIsExplained()
    {
        Outcome outcome = runUntilMessage({"run", "udp://:0"}, "listening on");
        QVERIFY2(outcome.status == 0 && outcome.err.contains("listen on 0.0.0.0 for others"), qPrintable(outcome.err));
        outcome = runUntilMessage({"run", "tcp://127.0.0.1:" + freePort()}, "trying again");
        QVERIFY2(outcome.status == 1 && outcome.err.contains("the other end is running"), qPrintable(outcome.err));
    }

    void passwordsReachNoFileAndNoMessage()
    {
        const ScratchFolder folder;
        const QString broker = "127.0.0.1:" + freePort();
        const QString password = folder.file("password", "hunter2\n");
        const QString recording = folder.file("a.tidemark", {});
        const QString summary = folder.file("s", {});
        for (const QString& url :
             {"mqtt://ann:hunter2@" + broker + "/a", "mqtt://ann@" + broker + "/a?password=hunter2",
              "mqtt://ann@" + broker + "/a?password-file=" + password, "http://" + broker + "/a?key=hunter2",
              "kafka://" + broker + "/a?config=" + password, "nosuch://ann:hunter2@" + broker}) {
            const Outcome outcome = runUntilMessage(
                {"run", "sim:ocean", url, "--speed", "1", "--force", "--record", recording, "--summary", summary},
                broker);
            QVERIFY2(!(outcome.err.toUtf8() + folder.read("a.tidemark") + folder.read("s")).contains("hunter2"),
                     qPrintable(url));
        }
        QVERIFY(folder.read("s").contains(broker.toUtf8()));

        // A recording names only the sources that have given updates.
        const WebServer server([](const WebServer::Request&) { return WebServer::reply("station,value\na,1\n"); });
        runUntilMessage({"run", server.url("/a?key=hunter2"), "--force", "--record", recording}, "skipped: 0");
        QVERIFY(folder.read("a.tidemark").contains(server.url("/a").toUtf8()));
        QVERIFY(!folder.read("a.tidemark").contains("hunter2"));
    }
};

QTEST_GUILESS_MAIN(LiveCommandTest)
#include "live_command_test.moc"
