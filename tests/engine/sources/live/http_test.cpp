#include "engine/formats/wire/frame.h"
#include "engine/net/retry_after.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/live/web_server.h"
#include "tests/support/test_setup.h"

#include <QDateTime>
#include <QDir>
#include <QElapsedTimer>
#include <QProcess>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

SourceSpec polled(const QString& url, Duration every)
{
    return {.inputs = {url.toStdString()}, .columns = {}, .speed = {}, .every = every};
}

QByteArray zlibOf(const QByteArray& text)
{
    return qCompress(text, 0).mid(4);
}

QByteArray rawDeflateOf(const QByteArray& text)
{
    return zlibOf(text).mid(2).chopped(4);
}

/// At level 0 the text is stored as it is, so a test can choose where in it to cut.
QByteArray gzipOf(const QByteArray& text)
{
    const std::array trailer = {frameChecksum(text.toStdString()), static_cast<std::uint32_t>(text.size())};
    return QByteArray::fromHex("1f8b0800000000000003") + rawDeflateOf(text) +
           QByteArray(reinterpret_cast<const char*>(trailer.data()), sizeof trailer);
}

/// A reply that only the end of the connection ends.
QByteArray withoutLength(const QByteArray& body, const QByteArray& headers = {})
{
    return "HTTP/1.1 200 OK\r\nConnection: close\r\nETag: \"v1\"\r\n" + headers + "\r\n" + body;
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
        const qint64 now = QDateTime::currentSecsSinceEpoch();
        const auto at = [&](int seconds) { return QByteArray::number(now + seconds); };
        QByteArray body =
            "time,station,value\n" + at(-30) + ",c,x\n" + at(86'400) + ",c,1\n" + at(-20) + ",a,1\n" + at(-10) + ",b,2";
        const WebServer server([&](const WebServer::Request& /*request*/) { return WebServer::reply(body); });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_VERIFY(server.requests().size() > 3);
        body += "5.5\n";
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "b 25.5"}));
        body += at(-10) + ",b,3\n";
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "b 25.5", "b 25.5 3"}));
        QCOMPARE(run.finalCounts(), "6 = 4 + 1 + 1");
    }

    void aLineThatIsStillBeingWrittenIsLeftForLater_data()
    {
        QTest::addColumn<QByteArrayList>("versions");
        const QByteArray start = "time,station,value\n10,a,1\n";
        const QByteArray block = start + QByteArray(4096 - start.size() - 7, '\n') + "20,b,14";
        QTest::newRow("after whole lines") << QByteArrayList{start, start + "20,b,14", start + "20,b,1492.25\n"};
        QTest::newRow("a full block") << QByteArrayList{block, block, block, block + "92.25\n"};
        QTest::newRow("for several polls")
            << QByteArrayList{start, start + "20,b,14", start + "20,b,14", start + "20,b,14", start + "20,b,1492.25\n"};
        QTest::newRow("a full block for good")
            << QByteArrayList{start + QByteArray(4096 - start.size() - 12, '\n') + "20,b,1492.25"};
        QTest::newRow("no line ending from now on") << QByteArrayList{start, start + "20,b,1492.25"};
    }

    void aLineThatIsStillBeingWrittenIsLeftForLater()
    {
        QFETCH(QByteArrayList, versions);
        const WebServer server([&](const WebServer::Request& /*request*/) {
            return WebServer::reply(versions.size() > 1 ? versions.takeFirst() : versions.front());
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 1492.25"}));
        QCOMPARE(run.finalCounts(), "3 = 2 + 1 + 0");
    }

    void aNewReadingThatIsCutIsNotTakenForWhole()
    {
        QByteArrayList readings = {"1492.25", "1492.25", "15", "1500.5"};
        const WebServer server([&](const WebServer::Request& /*request*/) {
            return withoutLength("station,value\na," + (readings.size() > 1 ? readings.takeFirst() : readings.front()));
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates(), QStringList({"a 1492.25", "a 1500.5"}));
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

    void aCutReplyIsNotReadAndItsTagIsNotUsed_data()
    {
        QTest::addColumn<QByteArray>("whole");
        QTest::addColumn<QByteArray>("cutBefore");
        const QByteArray table = "time,station,value\n10,a,1490.5\n10,b,1492.25\n";
        const auto encoded = [](const QByteArray& body, const QByteArray& encoding) {
            return withoutLength(body, "Content-Encoding: " + encoding + "\r\n");
        };
        const QByteArray digits = "92.25";
        QTest::newRow("gzip") << encoded(gzipOf(table), "gzip") << digits;
        QTest::newRow("gzip's checksum") << encoded(gzipOf(table), "gzip") << gzipOf(table).right(8);
        QTest::newRow("two members") << encoded(gzipOf(table.left(31)) + gzipOf(table.mid(31)), "x-gzip") << digits;
        QTest::newRow("deflate") << encoded(zlibOf(table), "deflate") << digits;
        QTest::newRow("raw deflate") << encoded(rawDeflateOf(table), "deflate") << digits;
        QTest::newRow("gzip file") << withoutLength(gzipOf(table)) << digits;
        QTest::newRow("length") << WebServer::reply(table, "200 OK", "ETag: \"v1\"\r\n") << digits;
        const QByteArray chunked =
            withoutLength("26\r\n" + table.left(38) + "\r\n6\r\n" + table.mid(38) + "\r\n0\r\n\r\n",
                          "Transfer-Encoding: chunked\r\n");
        QTest::newRow("in a chunk") << chunked << QByteArray("4\r\n6\r\n");
        QTest::newRow("between chunks") << chunked << QByteArray("6\r\n92.25");
        QTest::newRow("closed") << withoutLength(table) << digits;
        QTest::newRow("closed, and no last line ending") << withoutLength(table.chopped(1)) << digits;
    }

    void aCutReplyIsNotReadAndItsTagIsNotUsed()
    {
        QFETCH(const QByteArray, whole);
        QFETCH(const QByteArray, cutBefore);
        QVERIFY(whole.contains(cutBefore));
        bool first = true;
        const WebServer server([&](const WebServer::Request& request) {
            if (request.headers.contains("if-none-match")) {
                return WebServer::reply({}, "304 Not Modified");
            }
            return std::exchange(first, false) ? whole.left(whole.lastIndexOf(cutBefore)) : whole;
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates(), QStringList({"a 1490.5", "b 1492.25"}));
        QTRY_VERIFY(server.requests().back().headers.contains("if-none-match"));
        QVERIFY2(run.lastError().contains("cut short"), qPrintable(run.lastError()));
        QCOMPARE(run.status().losses.skipped + run.status().losses.dropped, 1U);
    }

    void aCutBetweenLinesDoesNotKeepTheRestAway()
    {
        QByteArray body = "station,value\na,1\n";
        const WebServer server([&](const WebServer::Request& request) {
            return request.headers.contains("if-none-match")
                       ? WebServer::reply({}, "304 Not Modified")
                       : withoutLength(std::exchange(body, "station,value\na,1\nb,2\n"));
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2"}));
    }

    void aServerThatWritesNoLastLineEndingIsRead()
    {
        int reading = 10;
        const WebServer server([&](const WebServer::Request& /*request*/) {
            return withoutLength("station,value\na," + QByteArray::number(++reading));
        });
        LiveRun run(server.url("/data.csv"));
        QTRY_COMPARE(run.status().state, SourceStatus::State::Finished);
        QCOMPARE(run.updates(), QStringList("a 12"));
        QCOMPARE(run.finalCounts(), "1 = 1 + 0 + 0");
    }

    void retryAfterIsSecondsOrADate()
    {
        const Time now(784'111'777s);
        const auto wait = [&](const std::string& value, const std::string& date = {}) {
            return parseRetryAfter(value, date, now) / 1s;
        };
        QCOMPARE(wait("120"), 120);
        QCOMPARE(wait("Sun, 06 Nov 1994 08:50:37 GMT"), 60);
        QCOMPARE(wait("Sunday, 06-Nov-94 08:50:37 GMT"), 60);
        QCOMPARE(wait("Sun Nov  6 08:50:37 1994"), 60);
        QCOMPARE(wait("Sat, 01 Jan 2000 00:00:30 GMT", "Sat, 01 Jan 2000 00:00:00 GMT"), 30);
        QCOMPARE(wait("99999999999999999999999"), 3600);
        QCOMPARE(wait("Fri, 31 Dec 9999 23:59:59 GMT"), 3600);
        for (const char* const none : {"", "soon", "-5", "Sun, 06 Nov 1994 08:00:00 GMT"}) {
            QCOMPARE(wait(none), 0);
        }
    }

    void noRequestComesBeforeTheServerAllowsIt()
    {
        QElapsedTimer sinceRefusal;
        qint64 waited = 0;
        const WebServer server([&](const WebServer::Request& /*request*/) {
            if (!sinceRefusal.isValid()) {
                sinceRefusal.start();
                return WebServer::reply({}, "429 Too Many Requests", "Retry-After: 1\r\n");
            }
            waited = waited == 0 ? sinceRefusal.elapsed() : waited;
            return WebServer::reply("station,value\na,1\n");
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates(), QStringList("a 1"));
        QVERIFY(waited >= 1000);
        QVERIFY(run.events().contains("429 Too Many Requests, and asks for a wait of 1s"));
    }

    void documentsOfOneNameAreDifferentStations()
    {
        const WebServer server([](const WebServer::Request& /*request*/) { return WebServer::reply("value\n5\n"); });
        LiveRun run(server.url("/north/data.csv"));
        for (const char* const path : {"/south/data.csv", "/south/data.csv?key=secret", "/south/data"}) {
            run.engine().addSource(SourceSpec{{server.url(path).toStdString()}, {}, {}});
        }
        QTRY_COMPARE(run.updates().size(), 4);
        QStringList updates = run.updates();
        updates.sort();
        QCOMPARE(updates, QStringList({"data (127.0.0.1) 5", "data (2) 5", "data (south) 5", "data 5"}));
    }

    void archivesMembersOfOneNameAreDifferentStations()
    {
        NEED_PROGRAM("tar");
        const ScratchFolder folder;
        folder.file("level.csv", "value\n5\n");
        QProcess tar;
        tar.start("tar", {"-c", "-f", "-", "-C", folder.file(""), "level.csv"});
        QVERIFY(tar.waitForFinished());
        const QByteArray archive = tar.readAllStandardOutput();
        const WebServer server([&](const WebServer::Request& /*request*/) { return WebServer::reply(archive); });
        LiveRun run(polled(server.url("/north.tar"), 10ms));
        QTRY_COMPARE(run.applied(), 1U);
        run.engine().addSource(SourceSpec{{server.url("/south.tar").toStdString()}, {}, {}});
        QTRY_VERIFY(run.updates().contains("level (south) 5"));
        QCOMPARE(run.updates().front(), "level 5");
    }

    void aDocumentAndAPlayedFileOfOneNameAreDifferentStations()
    {
        const ScratchFolder folder;
        const WebServer server([](const WebServer::Request& /*request*/) { return WebServer::reply("value\n25\n"); });
        LiveRun run(folder.file("latest.csv", "value\n5\n"));
        QTRY_COMPARE(run.applied(), 1U);
        run.engine().addSource(SourceSpec{{server.url("/south/latest.csv").toStdString()}, {}, {}});
        QTRY_COMPARE(run.updates(), QStringList({"latest 5", "latest (south) 25"}));
    }

    void aStationWhoseClockIsResetTo1970IsFollowedAgain()
    {
        int poll = 0;
        const WebServer server([&](const WebServer::Request& /*request*/) {
            poll = std::min(poll + 1, 5);
            const auto row = [&](int start, char station) {
                return QDateTime::fromSecsSinceEpoch(start + 60 * poll).toUTC().toString(Qt::ISODate).toUtf8() + ',' +
                       station + ',' + QByteArray::number(poll) + '\n';
            };
            QByteArray text = "time,station,value\n" + row(poll < 3 ? 1'700'000'000 : 0, 'a');
            for (const char station : {'b', 'c', 'd', 'e'}) {
                text += row(1'700'000'000, station);
            }
            return WebServer::reply(text);
        });
        LiveRun run(polled(server.url("/data.csv"), 10ms));
        QTRY_COMPARE(run.updates().filter("a "), QStringList({"a 1", "a 2", "a 5"}));
    }

    void withoutAPeriodItIsFetchedOnce()
    {
        const WebServer server([](const WebServer::Request& request) {
            return request.path == "/a" ? WebServer::reply("{\"id\":\"b1\",\"data\":{\"t\":[1,2]}}\n")
                                        : WebServer::reply("{\"error\":\"No such buoy\"}", "404 Not Found");
        });
        LiveRun good(server.url("/a"), {{"data.t"}, {"id"}, {}});
        QTRY_COMPARE(good.status().state, SourceStatus::State::Finished);
        QCOMPARE(good.updates(), QStringList("b1 1 2"));
        LiveRun bad(server.url("/b"));
        QTRY_VERIFY(bad.status().error.ends_with("the server answered 404 Not Found: \"No such buoy\""));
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
