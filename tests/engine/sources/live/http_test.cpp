#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/live/web_server.h"
#include "tests/support/test_setup.h"

#include <QDir>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

SourceSpec polled(const QString& url, Duration every)
{
    return {.inputs = {url.toStdString()}, .columns = {}, .speed = {}, .every = every};
}

} // namespace

class HttpTest : public QObject {
    Q_OBJECT

private slots:
    void noaasRepeatsAreNotNew()
    {
        NEED_DATA();
        QFileInfoList files = QDir(dataPath("ndbc/latest_obs")).entryInfoList({"*.txt.gz"}, QDir::Files, QDir::Name);
        QVERIFY(files.size() > 100);
        int unchanged = 0;
        const WebServer server([&](const WebServer::Request& /*request*/) {
            if (files.isEmpty()) {
                ++unchanged;
                return WebServer::reply({}, "304 Not Modified");
            }
            QFile file(files.takeFirst().filePath());
            return WebServer::reply(file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray(), "200 OK",
                                    "Content-Encoding: gzip\r\n");
        });
        LiveRun run(polled("noaa:latest?url=" + server.url("/latest_obs.txt"), 1ms));
        QTRY_VERIFY_WITH_TIMEOUT(unchanged > 0, 120'000);
        QCOMPARE(run.finalCounts(), "61894 = 61894 + 0 + 0");
        const Totals totals = run.engine().totals();
        QVERIFY(totals.stationsHolding < totals.stations); // The preset's expiry is at work.
    }

    void onlyNewRowsAreAppliedInTimeOrder()
    {
        QByteArray body = "time,station,value\n20,b,2\n10,a,1\n";
        const WebServer server([&](const WebServer::Request& request) {
            if (request.path != "/moved.csv") {
                return WebServer::reply({}, "302 Found", "Location: /moved.csv\r\n");
            }
            const QByteArray tag = '"' + QByteArray::number(body.size()) + '"';
            return request.headers["if-none-match"] == tag ? WebServer::reply({}, "304 Not Modified")
                                                           : WebServer::reply(body, "200 OK", "ETag: " + tag + "\r\n");
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_VERIFY(server.requests().size() > 8);
        QCOMPARE(run.updates(), QStringList({"a 1", "b 2"}));
        QCOMPARE(run.status().bytes, static_cast<std::uint64_t>(body.size()));
        body = "time,station,value\n40,a,4\n30,c,3\n20,b,2\n10,a,1\n";
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "c 3", "a 4"}));
        QCOMPARE(run.finalCounts(), "4 = 4 + 0 + 0");
    }

    void aLastRowThatChangesIsNewAndBadRowsCountOnce()
    {
        QByteArray body = "time,station,value\n5,c,x\n9000000000,c,1\n10,a,1\n20,b,2";
        const WebServer server([&](const WebServer::Request& /*request*/) { return WebServer::reply(body); });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_VERIFY(server.requests().size() > 3);
        body += "5.5\n";
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "b 25.5"}));
        body += "20,b,3\n";
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "b 25.5", "b 25.5 3"}));
        QCOMPARE(run.finalCounts(), "6 = 4 + 1 + 1");
    }

    void troubleIsNamedAndOutlasted_data()
    {
        QTest::addColumn<QByteArray>("answer");
        QTest::addColumn<QString>("cause");
        QTest::newRow("silence") << QByteArray() << "timed out after 200ms";
        QTest::newRow("status") << WebServer::reply("busy", "503 Service Unavailable") << "503 Service Unavailable";
        QTest::newRow("page") << WebServer::reply("<!DOCTYPE html>\n<html><body>Log in</body></html>\n")
                              << "the answer";
        QTest::newRow("circle") << WebServer::reply({}, "302 Found", "Location: /a?key=secret\r\n") << "redirects";
        QTest::newRow("huge") << QByteArray("HTTP/1.1 200 OK\r\nContent-Length: 9999999999\r\n\r\nx") << "256 MiB";
        QTest::newRow("cut") << WebServer::reply("station,value\na,123\n").chopped(3) << "closed";
    }

    void troubleIsNamedAndOutlasted()
    {
        QFETCH(QByteArray, answer);
        QFETCH(const QString, cause);
        const WebServer server([&](const WebServer::Request& /*request*/) { return answer; });
        LiveRun run(polled(server.url("/a?key=secret#timeout=200ms"), 50ms));
        QTRY_VERIFY2(run.lastError().contains(cause), qPrintable(run.lastError()));
        answer = WebServer::reply("station,value\na,1\n");
        QTRY_COMPARE(run.updates(), QStringList("a 1"));
        QVERIFY(!run.events().contains("secret"));
    }

    void withoutAPeriodItIsFetchedOnce()
    {
        const WebServer server([](const WebServer::Request& request) {
            return request.path == "/a" ? WebServer::reply("{\"id\":\"b1\",\"data\":{\"t\":[1,2]}}\n")
                                        : WebServer::reply({}, "404 Not Found");
        });
        LiveRun good(server.url("/a"), {{"data.t"}, "id", {}});
        QTRY_COMPARE(good.status().state, SourceStatus::State::Finished);
        QCOMPARE(good.updates(), QStringList("b1 1 2"));
        LiveRun bad(server.url("/b"));
        QTRY_VERIFY(bad.status().error.ends_with("the server answered 404 Not Found"));
    }

    void thePasswordGoesOnlyToTheServerThatWasNamed()
    {
        const ScratchFolder folder;
        const auto guarded = [](const WebServer::Request& request) {
            return request.headers["authorization"] == "Basic " + QByteArray("ann:hunter2").toBase64()
                       ? WebServer::reply("station,value\na,1\n")
                       : WebServer::reply({}, "401 Unauthorized", "WWW-Authenticate: Basic realm=\"x\"\r\n");
        };
        const WebServer named(guarded);
        const WebServer other(guarded);
        const WebServer redirecting([&](const WebServer::Request& /*request*/) {
            return WebServer::reply({}, "302 Found", "Location: " + other.url("/").toUtf8() + "\r\n");
        });
        const QString path = "/#password-file=" + folder.file("password", "hunter2\r\n");
        LiveRun direct(named.url(path).replace("://", "://ann@"));
        QTRY_COMPARE(direct.updates(), QStringList("a 1"));
        LiveRun redirected(redirecting.url(path).replace("://", "://ann@"));
        QTRY_VERIFY(redirected.status().error.ends_with("401 Unauthorized"));
        QCOMPARE(other.requests().size(), 1);
    }

    void certificatesAreVerified()
    {
        NEED_PROGRAM("openssl");
        const ScratchFolder folder;
        QVERIFY(makeCertificate(folder, "right", "IP:127.0.0.1") && makeCertificate(folder, "wrong", "DNS:a.invalid"));
        const auto data = [](const WebServer::Request& /*request*/) {
            return WebServer::reply("station,value\na,1\n");
        };
        const WebServer right(data, folder.file("right"));
        const WebServer wrong(data, folder.file("wrong"));
        LiveRun trusted(right.url("/#ca=" + folder.file("right.crt")));
        QTRY_COMPARE(trusted.updates(), QStringList("a 1"));
        for (const QString& url : {right.url("/"), wrong.url("/#ca=" + folder.file("wrong.crt"))}) {
            LiveRun refused(url);
            QTRY_VERIFY(QString::fromStdString(refused.status().error).contains("certificate is not trusted"));
            QCOMPARE(refused.applied(), 0U);
        }
    }
};

QTEST_GUILESS_MAIN(HttpTest)
#include "http_test.moc"
