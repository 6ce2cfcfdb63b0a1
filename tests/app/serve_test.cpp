#include "tests/app/service.h"
#include "tests/support/live/web_server.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <sys/socket.h>
#include <sys/un.h>

#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Its group's name needs escapes.
const char* const oddQuantile = "fleet_quantile{variable=\"temp\",group=\"x\\\"\\\\y\",percentile=\"99.9\"}";

void append(const QString& path, const QByteArray& text)
{
    QFile file(path);
    QVERIFY(file.open(QIODevice::Append));
    file.write(text);
}

QByteArray workspaceWith(const QByteArray& sources, const QByteArray& rule)
{
    return R"({"format": "tidemark-workspace", "version": 1, "sources": [)" + sources +
           R"(], "settings": {"alert": [")" + rule + R"("]}})";
}

/// Stands for systemd, for the programs that are started while it exists.
class NotifySocket {
public:
    explicit NotifySocket(const QString& path)
    {
        sockaddr_un address{AF_UNIX, {}};
        qstrncpy(address.sun_path, qPrintable(path), sizeof address.sun_path);
        std::ignore = bind(m_socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
        qputenv("NOTIFY_SOCKET", path.toUtf8());
        qputenv("WATCHDOG_USEC", "400000");
    }

    NotifySocket(const NotifySocket&) = delete;
    NotifySocket& operator=(const NotifySocket&) = delete;

    ~NotifySocket()
    {
        qunsetenv("NOTIFY_SOCKET");
        qunsetenv("WATCHDOG_USEC");
        close(m_socket);
    }

    const QByteArray& heard()
    {
        std::array<char, 1024> bytes = {};
        for (ssize_t size = 0; (size = recv(m_socket, bytes.data(), bytes.size(), MSG_DONTWAIT)) > 0;) {
            m_heard.append(bytes.data(), size).append('\n');
        }
        return m_heard;
    }

private:
    int m_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    QByteArray m_heard;
};

} // namespace

class ServeTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_folder.emplace();
        m_store = m_folder->file("store");
        qputenv("XDG_CONFIG_HOME", m_folder->file("config").toUtf8());
    }

    void killsAtRandomMomentsLeaveTheRowsOfAnUnbrokenRun()
    {
        std::mt19937 random(1);
        QByteArray text = "time,station,region,wind,waves\n";
        for (int i = 0; i < 4000; ++i) {
            const int station = static_cast<int>(random() % 20) + i / 400;
            const int late = random() % 100 == 0 ? 5000 : 0;
            text += QString("%1,s%2,r%3,%4,%5\n")
                        .arg(1'700'000'000 + 10 * i - late)
                        .arg(station)
                        .arg((station + i / 1500) % 3)
                        .arg(static_cast<double>(random() % 1000) / 10)
                        .arg(random() % 30 == 0 ? "nan" : QString::number(random() % 100))
                        .toUtf8();
        }
        const QStringList reading = {"--follow", "--variables", "wind,waves", "--group", "region"};
        const QStringList analysis = {"--expire", "30m", "--forecast", "10m", "--station-forecast", "10m", "--flags"};
        const QString log = m_folder->file("log.csv", "");
        const QStringList arguments = QStringList{log, "--store", m_store, "--quiet"} + reading + analysis;
        for (int kill = 0; kill < 15; ++kill) {
            Service service(arguments);
            for (std::uint64_t pieces = random() % 20; pieces > 0; --pieces) {
                append(log, text.mid(QFileInfo(log).size(), static_cast<qsizetype>(random() % 1200)));
                QTest::qWait(20);
            }
            service.kill();
            service.waitForFinished();
        }
        append(log, text.mid(QFileInfo(log).size()) + "1750000000,last,r0,1,1\n");
        Service last(arguments);
        QTRY_COMPARE(last.metric("data_time_seconds"), 1.75e9);
        QVERIFY(last.metric("updates_total") < 7000); // The runs that were killed got somewhere.
        QCOMPARE(last.stop(), 0);

        Peer unbroken(programPath(), QStringList{"run", log} + reading + analysis);
        QTRY_COMPARE(unbroken.printed().count(",last,"), 4);
        QVERIFY(runProgram(QStringList{"run", m_store} + analysis).out == unbroken.printed());
    }

    void timeSpentDownIsOneAlertAndAStationThatStaysAwayIsFound()
    {
        const QString alerts = m_folder->file("alerts.jsonl");
        const QStringList arguments = {"-",       "--store",   m_store,   "--alerts", alerts,
                                       "--check", "silent=2s", "--check", "flat=off"};
        const auto report = [](Service& service, int stations) {
            for (int station = 0; station < stations; ++station) {
                service.send("s" + QByteArray::number(station) + ",1\n");
            }
            QTest::qWait(100);
        };
        {
            Service first(arguments);
            for (int round = 0; round < 10; ++round) {
                report(first, 10);
            }
            QVERIFY(first.hasPrinted(100));
            QCOMPARE(first.stop(), 0);
        }
        QTest::qWait(2500);
        Service second(arguments);
        for (int round = 0; round < 300 && !m_folder->read("alerts.jsonl").contains("silent"); ++round) {
            report(second, 9);
        }
        QCOMPARE(second.stop(), 0);
        QVERIFY(second.printed().split('\n').at(1).contains(",s0,10,"));
        const QByteArrayList lines = m_folder->read("alerts.jsonl").trimmed().split('\n');
        QCOMPARE(lines.size(), 2);
        QVERIFY(lines[0].contains(R"("check":"downtime")") && lines[1].contains("s9 has been silent"));
    }

    void otherCommandsTakeAStoreThatIsBeingWritten()
    {
        Service service({"-", "--store", m_store});
        service.send("a,1\nb,2\n");
        QVERIFY(service.hasPrinted(2));
        QTRY_COMPARE(runProgram({"run", m_store}).out, service.printed());
        QCOMPARE(runProgram({"send", m_store, "--to", "-"}).out.count('\n'), 2);
        QTRY_COMPARE(runProgram({"report", m_store, "--out", m_folder->file("timing.csv")}).status, 0);

        const Outcome second = runProgram({"serve", "sim:ocean", "--store", m_store});
        QCOMPARE(second.status, 1);
        QVERIFY2(second.err.contains("another tidemark serve is writing to it"), qPrintable(second.err));
        const QString segment = m_store + "/0000000001.tidemark-segment";
        QCOMPARE(runProgram({"run", "sim:ocean?updates=1", "--record", segment, "--force"}).status, 2);
        QCOMPARE(service.stop(), 0);
    }

    void wrongOptionsAreRefused_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("message");
        QTest::newRow("keep") << QStringList{"--keep", "30"} << "not a time such as 30d";
        QTest::newRow("two ages") << QStringList{"--keep", "1d,2d"} << "or one of each";
        QTest::newRow("port") << QStringList{"--metrics", "99999"} << "not a port";
        QTest::newRow("two ports") << QStringList{"--metrics", "127.0.0.1:80,81"} << "not a port";
        QTest::newRow("two logs") << QStringList{"--alerts", "a", "--alerts", "b"} << "give one file";
    }

    void wrongOptionsAreRefused()
    {
        QFETCH(const QStringList, arguments);
        QFETCH(const QString, message);
        const Outcome outcome = runProgram(QStringList{"serve", "sim:ocean?updates=1", "--store", m_store} + arguments);
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.err.contains(message), qPrintable(outcome.err));
        QVERIFY(!QFileInfo::exists(m_store));
    }

    void aStoreInsideAnInputIsRefused()
    {
        m_folder->file("a.csv", "station,value\na,1\n");
        const Outcome outcome = runProgram({"serve", m_folder->file(""), "--store", m_store});
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.err.contains("is among the inputs"), qPrintable(outcome.err));
        QCOMPARE(runProgram({"serve", "sim:ocean?updates=1", "--store", m_store}).status, 0);
        QCOMPARE(runProgram({"serve", m_store, "--store", m_store}).status, 2);
    }

    void aRecordingBesideTheStoreBeginsWithItsFleet()
    {
        QCOMPARE(runProgram({"serve", "-", "--store", m_store}, "a,1\n").status, 0);
        const QString recording = m_folder->file("beside.tidemark");
        const Outcome second = runProgram({"serve", "-", "--store", m_store, "--record", recording}, "b,2\n");
        QVERIFY(second.out.contains(",b,2,"));
        QCOMPARE(runProgram({"run", recording}).out, second.out);
    }

    void whatAServerStillShowsIsNotAppliedAgain()
    {
        QByteArray page = "time,station,value\n2026-01-01,a,1\n2026-01-01,b,2\n";
        const WebServer server([&page](const WebServer::Request&) { return WebServer::reply(page); });
        for (const int rows : {2, 1}) {
            Service service({server.url("/latest.csv"), "--store", m_store});
            QVERIFY(service.hasPrinted(rows));
            QCOMPARE(service.stop(), 0);
            page += "2026-01-02,a,3\n";
        }
        QCOMPARE(runProgram({"run", m_store}).out.count('\n'), 4);
    }

    void metricsSayWhatTheRowsSay()
    {
        Service service({"-", "--store", m_store, "--variables", "all", "--group", "g", "--quantiles", "0,99.9"});
        service.send(
            "time,station,g,temp\n2026-01-02,a,\"x\"\"\\y\",16777217\n2026-01-02,b,z,1\n2026-01-01,b,z,2\nbad\n");
        QTRY_COMPARE(service.metric("skipped_rows_total"), 1);
        QTRY_COMPARE(service.metric("latency_seconds_count"), 2);
        QCOMPARE(service.metric("updates_total"), 2);
        QCOMPARE(service.metric("dropped_updates_total"), 1);
        QCOMPARE(service.metric(R"(source_up{source="stdin"})"), 1);
        QCOMPARE(service.metric(R"(stations{variable="temp"})"), 2);
        QCOMPARE(service.metric(R"(fleet_quantile{variable="temp",percentile="0"})"), 1);
        QCOMPARE(service.metric(oddQuantile), 16'777'217);
        QVERIFY(service.ask("GET /health").startsWith("HTTP/1.0 200"));
        QVERIFY(service.ask("GET /etc/passwd").startsWith("HTTP/1.0 404"));
        QVERIFY(service.ask("POST /metrics").startsWith("HTTP/1.0 405"));

        const Outcome taken =
            runProgram({"serve", "-", "--store", m_store + "2", "--metrics", QString::number(service.metricsPort())});
        QVERIFY2(taken.status == 1 && taken.err.contains("cannot listen on 127.0.0.1"), qPrintable(taken.err));

        NEED_PROGRAM("promtool");
        const QByteArray answer = service.ask("GET /metrics");
        QVERIFY(feed("promtool", {"check", "metrics"}, answer.mid(answer.indexOf("\r\n\r\n") + 4)));
    }

    void aFailedSourceIsUnhealthyAndEndsNoOther()
    {
        const QString log = m_folder->file("log.csv", "station,value\na,1\nb,x,y\n");
        Service service({"-", log, "--follow", "--strict", "--store", m_store});
        QTRY_VERIFY(service.ask("GET /health").endsWith("the source log.csv has failed\n"));
        service.send("c,2\n");
        QVERIFY(service.hasPrinted(2));
        QCOMPARE(service.stop(), 1);
    }

    void sighupReloadsAGoodWorkspaceOnly()
    {
        const auto save = [this](const QByteArray& sources, const QByteArray& rule) {
            return m_folder->file("w.tidemark-workspace", workspaceWith(sources, rule));
        };
        const QString a = m_folder->file("a.csv", "station,value\na,1\n");
        m_folder->file("b.csv", "station,value\nb,2\n");
        const QByteArray sourceA = R"({"inputs": ["a.csv"], "follow": true})";
        const QByteArray sourceB = R"({"inputs": ["b.csv"], "follow": true})";
        NotifySocket systemd(m_folder->file("notify"));
        Service service({save(sourceA, "p50 > 100"), "--store", m_store, "--quantiles", "50"});
        QVERIFY2(service.hasPrinted(1), qPrintable(service.printedErrors()));
        QTRY_VERIFY(systemd.heard().startsWith("READY=1") && systemd.heard().count("WATCHDOG=1") > 2);

        save(sourceA + ',' + sourceB, "count > 1");
        service.signal(SIGHUP);
        QVERIFY(service.says("count > 1: count is 2"));

        for (int bad = 1; const auto& [sources, rule] : {std::pair(sourceB, "nonsense"),
                                                         {sourceB + "}", "count > 5"},
                                                         {R"({"inputs": ["gone.csv"]})", "count > 5"}}) {
            save(sources, rule);
            service.signal(SIGHUP);
            QVERIFY(service.says("so all goes on as before", bad++));
            QTRY_COMPARE(systemd.heard().count("READY=1"), bad + 1);
        }
        append(a, "c,3\n");
        QVERIFY(service.hasPrinted(3));

        save(sourceB, "count > 1");
        service.signal(SIGHUP);
        QVERIFY(service.says("a.csv is no longer read"));
        QTRY_COMPARE(service.metric("stations"), 1);
        QTRY_COMPARE(systemd.heard().count("RELOADING=1"), 5);
        QCOMPARE(service.stop(), 0);
        QVERIFY(systemd.heard().contains("STOPPING=1"));
        QCOMPARE(runProgram({"run", m_store}).out, service.printed());
        QCOMPARE(service.printed().count('\n'), 4);
    }

    void aWebhookGetsEachAlertOnceItIsBack()
    {
        bool isUp = false;
        QByteArrayList taken;
        const WebServer hook([&](const WebServer::Request& request) {
            taken += isUp ? QByteArrayList{request.body} : QByteArrayList();
            return WebServer::reply("", isUp ? "200 OK" : "503 Service Unavailable");
        });
        Service service({"-", "--store", m_store, "--alerts", hook.url("/alerts"), "--alerts",
                         m_folder->file("log.jsonl"), "--alert", "count > 1", "--alert", "count > 2"});
        service.send("a,1\nb,2\nc,3\nd,4\n");
        QVERIFY(service.hasPrinted(4));
        QTRY_VERIFY(hook.requests().size() > 1);
        isUp = true;
        QTRY_COMPARE(taken.size(), 2);
        QTRY_COMPARE(service.metric(R"(active_alarms{state="unacknowledged"})"), 2);
        QCOMPARE(service.stop(), 0);
        QCOMPARE(taken.join(), m_folder->read("log.jsonl"));
        QCOMPARE(hook.requests().back().headers["content-type"], "application/json");
        QCOMPARE(QJsonDocument::fromJson(taken[1]).object()["rule"].toString(), "count > 2");
    }

    void alertsThatNobodyTakesAreCounted()
    {
        const Outcome outcome =
            runProgram({"run", "-", "--alerts", "tcp://127.0.0.1:" + freePort(), "--alert", "count > 1"}, "a,1\nb,2\n");
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.out.count('\n'), 3);
        QVERIFY2(outcome.err.contains("not all alerts were sent") && outcome.err.contains("unsent: 1"),
                 qPrintable(outcome.err));
    }

private:
    std::optional<ScratchFolder> m_folder;
    QString m_store;
};

QTEST_GUILESS_MAIN(ServeTest)
#include "serve_test.moc"
