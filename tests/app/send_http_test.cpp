#include "tests/support/live/live_run.h"
#include "tests/support/live/sending.h"
#include "tests/support/live/web_server.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

/// `send` to a web server that refuses, fails or asks for time.
class SendHttpTest : public QObject {
    Q_OBJECT

private slots:
    void aRefusedPostCostsOnlyTheUpdateAtFault()
    {
        for (const QByteArray status : {"413 Content Too Large", "400 Bad Request"}) {
            QByteArray posted;
            const WebServer server([&](const WebServer::Request& request) {
                const bool refuses = request.body.contains("long");
                posted += refuses ? QByteArray() : request.body;
                return WebServer::reply({}, refuses ? status : "200 OK");
            });
            const Outcome outcome = sendAll(aroundALongUpdate(10), server.url("/in"));
            QVERIFY2(discardedTheLongUpdate(outcome), qPrintable(outcome.err));
            QVERIFY(posted.count('\n') == 2 && posted.indexOf("before") < posted.indexOf("after"));
        }
    }

    void anUpdateThatBreaksTheServerCostsOnlyItself()
    {
        for (const QByteArray status : {"500 Internal Server Error", "403 Forbidden"}) {
            QByteArray posted;
            const WebServer server([&](const WebServer::Request& request) {
                const bool fails = request.body.contains("bad");
                posted += fails ? QByteArray() : request.body;
                return WebServer::reply({}, fails ? status : "200 OK");
            });
            Peer collector("tidemark", {"send", "-", "--to", server.url("/in"), "--format", "csv"});
            collector.send("a,1\n");
            QTRY_COMPARE_WITH_TIMEOUT(posted, "a,1\n", 20'000);
            collector.send("bad,2\n");
            QTRY_VERIFY_WITH_TIMEOUT(collector.printedErrors().contains("trying again"), 20'000);
            collector.send("bad,3\na,4\na,5\na,6\n");
            QTRY_COMPARE_WITH_TIMEOUT(posted, "a,1\na,4\na,5\na,6\n", 30'000);
            collector.closeWriteChannel();
            QTRY_COMPARE_WITH_TIMEOUT(collector.state(), QProcess::NotRunning, 20'000);
            QVERIFY2(collector.printedErrors().contains("sent: 4, skipped: 0, dropped: 2"),
                     qPrintable(collector.printedErrors()));
        }
    }

    void aServerThatFailsForAllLosesNothing_data()
    {
        QTest::addColumn<QByteArray>("status");
        QTest::addColumn<int>("failures");
        QTest::newRow("one 404") << QByteArray("404 Not Found") << 1;
        for (const int failures : {5, 6, 7}) { // It comes back at a probe, or between two.
            QTest::addRow("500, %d times", failures) << QByteArray("500 Internal Server Error") << failures;
        }
    }

    void aServerThatFailsForAllLosesNothing()
    {
        QFETCH(const QByteArray, status);
        QFETCH(int, failures);
        QByteArray posted;
        const WebServer server([&](const WebServer::Request& request) {
            const bool fails = !posted.isEmpty() && failures-- > 0;
            posted += fails ? QByteArray() : request.body;
            return WebServer::reply({}, fails ? status : "200 OK");
        });
        Peer collector("tidemark", {"send", "-", "--to", server.url("/in"), "--format", "csv"});
        collector.send("a,1\n");
        QTRY_COMPARE_WITH_TIMEOUT(posted, "a,1\n", 20'000);
        collector.send("a,2\na,3\n");
        collector.closeWriteChannel();
        QTRY_COMPARE_WITH_TIMEOUT(collector.state(), QProcess::NotRunning, 30'000);
        QVERIFY2(collector.exitCode() == 0 && posted.endsWith("a,2\na,3\n"), posted);
    }

    void aServerThatRefusesEverythingEndsTheSending()
    {
        const WebServer server([](const WebServer::Request&) { return WebServer::reply({}, "400 Bad Request"); });
        const Outcome outcome = sendAll(numberedLines(1000), server.url("/in"));
        QVERIFY2(outcome.status == 1 && outcome.err.contains("sent: 0,"), qPrintable(outcome.err));
        QCOMPARE(server.requests().size(), 50);
    }

    void aPostIsNotRepeatedBeforeTheServerAllows()
    {
        std::vector<Instant> posts;
        const WebServer server([&](const WebServer::Request&) {
            posts.push_back(WallClock::now());
            return posts.size() == 1 ? WebServer::reply({}, "429 Too Many Requests", "Retry-After: 1\r\n")
                                     : WebServer::reply({});
        });
        QCOMPARE(sendAll("a,1\n", server.url("/in")).status, 0);
        QVERIFY(posts.size() == 2 && posts[1] - posts[0] >= 1s);
    }
};

QTEST_GUILESS_MAIN(SendHttpTest)
#include "send_http_test.moc"
