#include "engine/outputs/encoding_output.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/live/web_server.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTcpSocket>

#include <sstream>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

constexpr const char* workload = "sim:uniform?stations=7&readings=20&updates=200";
/// They need float64, and lie among the workload's updates.
constexpr const char* meterLines = R"({"time":"2026-01-01T00:00:01Z","station":"meter","values":[16777217,0.1,1e300]}
{"time":"2026-01-01T00:00:02Z","station":"price","values":[1234567.89]}
)";

/// Kafka's partitions keep the order of each station's updates, but not the order between stations.
QStringList byStation(QStringList updates)
{
    std::ranges::stable_sort(updates, {}, [](const QString& update) { return update.section(' ', 0, 0); });
    return updates;
}

/// An update of the station "long" with so many readings, between those of "before" and "after".
QByteArray aroundALongUpdate(int readings)
{
    return "before,1\nlong" + QByteArray(",1.5").repeated(readings) + "\nafter,2\n";
}

/// Runs `send` on the input, while this thread's servers go on.
Outcome sendAll(const QByteArray& input, const QString& url, const QStringList& more = {})
{
    Peer sender("tidemark", QStringList{"send", "-", "--to", url} + more);
    sender.send(input);
    sender.closeWriteChannel();
    if (!QTest::qWaitFor([&] { return sender.state() == QProcess::NotRunning; }, 60'000)) {
        return {};
    }
    return outcomeOf(sender);
}

/// JSON lines of a station, each with its time as its reading.
QByteArray reportsAt(const QString& station, std::initializer_list<qint64> seconds)
{
    QByteArray lines;
    for (const qint64 time : seconds) {
        lines += QString(R"({"station":"%1","time":%2,"value":%2})").arg(station).arg(time).toUtf8() + '\n';
    }
    return lines;
}

/// Stations with a straggler, a clock that steps back, and a report from the future.
QByteArray untimelyReports()
{
    return reportsAt("late", {20, 10}) + reportsAt("back", {90, 1, 2, 3}) + reportsAt("early", {5, 8'000'000'000, 6});
}

bool discardedTheLongUpdate(const Outcome& outcome)
{
    return outcome.status == 1 && outcome.err.contains("bytes for \"long\", because") &&
           outcome.err.contains("sent: 2, skipped: 0, dropped: 1");
}

} // namespace

class SendTest : public QObject {
    Q_OBJECT

private slots:
    void everyLinkCarriesUpdatesBitForBit_data()
    {
        QTest::addColumn<QString>("link");
        QTest::addColumn<QString>("format");
        for (const char* link : {"udp", "tcp", "tcp-listen", "shm", "serial", "pipe", "mqtt", "kafka"}) {
            for (const char* format : {"json", "csv", "binary"}) {
                QTest::addRow("%s %s", link, format) << link << format;
            }
        }
    }

    void everyLinkCarriesUpdatesBitForBit()
    {
        QFETCH(const QString, link);
        QFETCH(const QString, format);
        NEED_PROGRAM("socat");
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        const MockKafka kafka("buoys");
        std::optional<Peer> cable;
        const QString address = "://127.0.0.1:" + freePort();
        const QMap<QString, QStringList> ends = {
            {"udp", {"udp" + address}},
            {"tcp", {"tcp" + address, "tcp-listen" + address}},
            {"tcp-listen", {"tcp-listen" + address, "tcp" + address}},
            {"shm", {QString("shm://send-%1").arg(QCoreApplication::applicationPid())}},
            {"serial", {"serial://" + folder.file("a"), "serial://" + folder.file("b")}},
            {"pipe", {folder.file("pipe")}},
            {"mqtt", {"mqtt://127.0.0.1:" + broker.port() + "/sea/+"}},
            {"kafka", {kafka.url()}}};
        if (link == "serial") {
            cable.emplace("socat",
                          QStringList{"PTY,rawer,link=" + folder.file("a"), "PTY,rawer,link=" + folder.file("b")});
        }
        QVERIFY(feed("mkfifo", {folder.file("pipe")}) && (link != "mqtt" || broker.start()));
        LiveRun run(ends[link].back());
        QVERIFY(link == "tcp-listen" || link == "pipe" || run.waitUntilRunning());
        const QString meters = folder.file("meters.jsonl", meterLines);
        const Outcome outcome = runProgram({"send", workload, meters, "--to", ends[link].front(), "--format", format});
        QVERIFY2(outcome.status == 0 && outcome.err.endsWith("sent: 202, skipped: 0\n"), qPrintable(outcome.err));

        LiveRun direct(SourceSpec{{workload, meters.toStdString()}, {}, maxSpeed});
        QVERIFY(direct.engine().waitUntilDone(30s));
        QTRY_COMPARE(run.applied(), 202U);
        QVERIFY(run.updates().contains("meter 16777217 0.1 1e+300"));
        QCOMPARE(link == "kafka" ? byStation(run.updates()) : run.updates(),
                 link == "kafka" ? byStation(direct.updates()) : direct.updates());
        QVERIFY(format == "csv" || link == "kafka" || run.times() == direct.times());
    }

    void filesAndPostsHoldWhatStandardOutputDoes()
    {
        const ScratchFolder folder;
        QCOMPARE(runProgram({"send", workload, "--to", folder.file("a.frames")}).status, 0);
        const QByteArray lines = runProgram({"send", workload, "--to", "-"}).out;
        QCOMPARE(lines.count('\n'), 200);
        QCOMPARE(runProgram({"send", folder.file("a.frames"), "--to", "-"}).out, lines);

        QByteArray posted;
        int posts = 0;
        const WebServer server([&](const WebServer::Request& request) {
            const bool first = posts++ == 0;
            posted += first ? QByteArray() : request.body;
            return WebServer::reply({}, first ? "503 Service Unavailable" : "200 OK");
        });
        Peer sender("tidemark", {"send", workload, "--to", server.url("/in")});
        QTRY_COMPARE(sender.state(), QProcess::NotRunning);
        QCOMPARE(sender.exitCode(), 0);
        QCOMPARE(posted, lines);
    }

    void whatIsNotSentIsAFailure()
    {
        Outcome outcome = runProgram({"send", workload, "--to", "tcp://127.0.0.1:" + freePort()});
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.err.contains("sent: 0, skipped: 0, dropped: 200") && outcome.err.contains("refused"),
                 qPrintable(outcome.err));

        // The first write to a connection that the receiver has closed still succeeds.
        std::optional<LiveRun> receiver("tcp-listen://127.0.0.1:0?allow=127.0.0.2");
        Peer sender("tidemark", {"send", "-", "--to", "tcp://127.0.0.1:" + receiver->port()});
        QTRY_VERIFY_WITH_TIMEOUT(receiver->lastError().contains("allow="), 20'000);
        receiver.reset();
        sender.send("a,1\n");
        QTRY_VERIFY_WITH_TIMEOUT(sender.printedErrors().contains("trying again"), 20'000);
        sender.terminate();
        QCOMPARE(outcomeOf(sender).status, 1);

        outcome =
            runProgram({"send", "sim:uniform?readings=100000&updates=9", "--to", "udp://127.0.0.1:" + freePort()});
        QVERIFY2(outcome.status == 1 && outcome.err.contains("does not fit a datagram"), qPrintable(outcome.err));
    }

    void aLongUpdateCostsOnlyItself_data()
    {
        QTest::addColumn<QString>("link");
        QTest::addColumn<QString>("limit");
        QTest::newRow("udp") << "udp" << "";
        QTest::newRow("kafka") << "kafka" << "";
        QTest::newRow("mqtt, told when connecting") << "mqtt" << "max_packet_size 1000";
        QTest::newRow("mqtt, told in the answer") << "mqtt" << "message_size_limit 1000";
        QTest::newRow("mqtt, told by a break") << "mqtt 3.1.1" << "max_packet_size 1000";
    }

    void aLongUpdateCostsOnlyItself()
    {
        QFETCH(const QString, link);
        QFETCH(const QString, limit);
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder, "allow_anonymous true\n" + limit);
        QVERIFY(broker.start());
        const MqttRelay relay(broker.port(), true);
        const MockKafka kafka("buoys", 1);
        const QMap<QString, QString> urls = {{"udp", "udp://127.0.0.1:" + freePort()},
                                             {"kafka", kafka.url()},
                                             {"mqtt", "mqtt://127.0.0.1:" + broker.port() + "/+"},
                                             {"mqtt 3.1.1", "mqtt://127.0.0.1:" + relay.port() + "/+"}};
        LiveRun run(urls[link]);
        QVERIFY(run.waitUntilRunning());
        const Outcome outcome = sendAll(aroundALongUpdate(link == "kafka" ? 300'000 : 20'000), urls[link]);
        QVERIFY2(discardedTheLongUpdate(outcome), qPrintable(outcome.err));
        QTRY_VERIFY(run.updates().contains("before 1") && run.updates().endsWith("after 2"));
    }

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

    void datagramsToAClosedPortAreCountedAsLost()
    {
        const QString url = "udp://127.0.0.1:" + freePort();
        const Outcome outcome = runProgram({"run", workload, "--quiet", "--publish", url});
        QVERIFY2(outcome.status == 1 && outcome.err.contains("published: 0, unpublished: 200"),
                 qPrintable(outcome.err));

        Peer collector("tidemark", {"send", "-", "--to", url});
        collector.send("a,1\n");
        QTRY_VERIFY_WITH_TIMEOUT(collector.printedErrors().contains("nothing listens"), 20'000);
        LiveRun receiver(url);
        QVERIFY(receiver.waitUntilRunning());
        collector.send("a,2\n");
        QTRY_COMPARE(receiver.updates(), QStringList("a 2"));
        QVERIFY(outcomeOf(collector).err.contains("sent: 1, skipped: 0, dropped: 1"));
    }

    void aKafkaGroupCommitsOnlyWhatHasArrived_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<int>("committed");
        QTest::newRow("sent") << "send %1 --to -" << 3;
        QTest::newRow("sent to a broker") << "send %1 --to %3" << 3;
        QTest::newRow("no receiver") << "send %1 --to %2" << 0;
        QTest::newRow("sent to a full disk") << "send %1 --to - >/dev/full" << 0;
        QTest::newRow("written") << "run %1" << 3;
        QTest::newRow("rows to a full disk") << "run %1 >/dev/full" << 0;
        QTest::newRow("unpublished") << "run %1 --publish %2" << 0;
    }

    void aKafkaGroupCommitsOnlyWhatHasArrived()
    {
        QFETCH(QString, command);
        QFETCH(const int, committed);
        const MockKafka kafka("buoys", 1);
        const MockKafka other("copy", 1);
        QVERIFY(kafka.produceAll({{0, "a", "1"}, {0, "b", "2"}, {0, "c", "bad"}}));
        command.replace("%1", '\'' + kafka.url("?group=g") + '\'').replace("%3", other.url());
        command.replace("%2", "tcp://127.0.0.1:" + freePort());
        Peer program("sh", {"-c", "exec \"$0\" " + command, findProgram("tidemark")});
        QTRY_VERIFY_WITH_TIMEOUT(
            program.printedErrors().contains("offset 2") || program.state() == QProcess::NotRunning, 30'000);
        program.terminate();
        QTRY_COMPARE_WITH_TIMEOUT(program.state(), QProcess::NotRunning, 30'000);
        QCOMPARE(kafka.committed("g", 0), committed);
    }

    void eachStationIsRetainedOnATopicOfItsOwn()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        const QString url = "mqtt://127.0.0.1:" + broker.port() + "/s/+";
        QVERIFY(broker.start());
        QCOMPARE(sendAll("a#b,1\na%2Fb,2\na+b,3\na/b,4\na_b,5\n", url + "?retain=1").status, 0);
        const LiveRun later(url);
        QTRY_COMPARE(byStation(later.updates()), QStringList({"a#b 1", "a%2Fb 2", "a+b 3", "a/b 4", "a_b 5"}));
    }

    void aServerThatRefusesEverythingEndsTheSending()
    {
        const WebServer server([](const WebServer::Request&) { return WebServer::reply({}, "400 Bad Request"); });
        const Outcome outcome = sendAll(numberedLines(1000), server.url("/in"));
        QVERIFY2(outcome.status == 1 && outcome.err.contains("sent: 0,"), qPrintable(outcome.err));
        QCOMPARE(server.requests().size(), 50);
    }

    void aBatchThatKafkaRefusesIsSentAgainOneByOne()
    {
        MockKafka kafka("buoys", 1);
        kafka.refuseAsTooLong(2);
        const Outcome outcome = runProgram({"send", workload, "--to", kafka.url()});
        const LiveRun run(kafka.url());
        const int sent = outcome.err.section("sent: ", 1).section(',', 0, 0).toInt();
        // The second refusal meets a message that goes alone, and so may the first.
        QVERIFY2(outcome.status == 1 && (sent == 199 || sent == 198), qPrintable(outcome.err));
        QTRY_COMPARE(run.updates().size(), sent);
    }

    void anUntimelyUpdateIsNotItsKafkaKeysLast_data()
    {
        QTest::addColumn<QByteArray>("settings");
        QTest::newRow("default") << QByteArray();
        QTest::newRow("another partitioner") << QByteArray("partitioner=consistent_random");
    }

    void anUntimelyUpdateIsNotItsKafkaKeysLast()
    {
        QFETCH(const QByteArray, settings);
        NEED_PROGRAM("kcat");
        const ScratchFolder folder;
        const MockKafka kafka("buoys", 16);
        QCOMPARE(sendAll(untimelyReports(), kafka.url("?config=" + folder.file("kafka.conf", settings))).status, 0);
        const QString partitioner = settings.isEmpty() ? "partitioner=murmur2" : settings;
        QVERIFY(kafka.produce("back|[]\nearly|[]\nlate|[]\n", {"-X", partitioner}));
        Peer reader("kcat", {"-C", "-e", "-q", "-b", kafka.brokers(), "-t", "buoys", "-f", "%k %p %s\\n"});
        QMap<QString, QString> sent;
        QSet<QString> places;
        for (const QString& line : QString(outcomeOf(reader).out).trimmed().split('\n')) {
            const QString key = line.section(' ', 0, 0);
            sent[key] += '[' + line.section('[', 1).section(']', 0, 0) + ']';
            places << key.section('#', 0, 0) + line.section(' ', 1, 1);
        }
        const QMap<QString, QString> expected = {{"late", "[20][]"},    {"late#untimely", "[10]"},
                                                 {"back", "[90][3][]"}, {"back#untimely", "[1][2]"},
                                                 {"early", "[5][6][]"}, {"early#untimely", "[8000000000]"}};
        QCOMPARE(sent, expected);
        QCOMPARE(places.size(), 3);
    }

    void anUntimelyUpdateIsPassedOnButNotRetained()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        const QString url = "mqtt://127.0.0.1:" + broker.port() + "/+";
        QVERIFY(broker.start());
        LiveRun running(url);
        QVERIFY(running.waitUntilRunning());
        QCOMPARE(sendAll(untimelyReports(), url + "?retain=1").status, 0);
        QTRY_COMPARE(running.updates(), QStringList({"late 20", "back 90", "back 3", "early 5", "early 6"}));
        const LiveRun later(url);
        QTRY_COMPARE(byStation(later.updates()), QStringList({"back 3", "early 6", "late 20"}));
    }

    void aLateUpdateIsNotSentWithoutItsTime()
    {
        const QByteArray reports = reportsAt("late", {20, 10}) + reportsAt("back", {90, 1, 2, 3});
        const Outcome outcome = sendAll(reports, "-", {"--format", "csv"});
        QCOMPARE(outcome.out, "late,20\nback,90\nback,3\n");
        QVERIFY2(outcome.err.contains("older than") && outcome.err.contains("sent: 3, skipped: 0, dropped: 3"),
                 qPrintable(outcome.err));
        QCOMPARE(sendAll(reports, "-", {"--format", "csv", "--no-times"}).out.count('\n'), 6);
    }

    void aCollectorForgetsPassingNames()
    {
        std::ostringstream lines;
        StreamOutput output(lines, {.format = WireFormat::Csv}, true, [] { return false; }, [](const std::string&) {});
        QVERIFY(output.send({Time(), output.station("first")}, {}));
        for (int i = 0; !output.renumberStations(); ++i) {
            QVERIFY(i < 100'000);
            output.station(std::to_string(i));
        }
        QCOMPARE(output.station("second"), 0U);
        QVERIFY(output.send({Time(), 0}, {}));
        QCOMPARE(lines.str(), "first,[]\nsecond,[]\n");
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

    void aCollectorOutlastsABusyMqttBroker()
    {
        QTcpServer broker;
        QVERIFY(broker.listen(QHostAddress::LocalHost));
        int refusals = 0;
        connect(&broker, &QTcpServer::newConnection, [&] {
            broker.nextPendingConnection()->write(QByteArray::fromHex("2003008900")); // CONNACK: server busy.
            ++refusals;
        });
        Peer collector("tidemark", {"send", "-", "--to", QString("mqtt://127.0.0.1:%1/+").arg(broker.serverPort())});
        QTRY_VERIFY_WITH_TIMEOUT(refusals >= 2, 20'000);
        QTRY_VERIFY(collector.printedErrors().contains("busy; trying again"));
    }

    void aTimeLimitEndsALiveInput()
    {
        const Outcome outcome = runProgram({"send", "udp://127.0.0.1:0", "--to", "-", "--for", "100ms"});
        QVERIFY2(outcome.status == 0 && outcome.err.endsWith("sent: 0, skipped: 0\n"), qPrintable(outcome.err));
    }

    void aCollectorOutlastsItsReceiver()
    {
        const QString address = "://127.0.0.1:" + freePort();
        Peer collector("tidemark", {"send", "-", "--to", "tcp" + address});
        for (const QByteArray& value : {QByteArray("1"), QByteArray("2")}) {
            collector.send("a," + value + '\n');
            QTRY_COMPARE(collector.printedErrors().count("Connection refused; trying again"), value.toInt());
            const LiveRun receiver("tcp-listen" + address);
            QTRY_COMPARE(receiver.updates(), QStringList("a " + value));
        }
        QCOMPARE(outcomeOf(collector).status, 0);
    }

    void aRestartRebuildsTheIndexFromAKeyedTopic()
    {
        const ScratchFolder folder;
        const MockKafka kafka("fleet");
        QCOMPARE(runProgram({"send", workload, "--to", kafka.url()}).status, 0);
        QCOMPARE(runProgram({"run", workload, "--sorted", folder.file("direct")}).status, 0);
        for (int start = 0; start < 2; ++start) {
            Peer monitor("tidemark", {"run", kafka.url(), "--sorted", folder.file("rebuilt")});
            QTRY_COMPARE_WITH_TIMEOUT(monitor.printed().count('\n'), 201, 20'000);
            monitor.terminate();
            QCOMPARE(outcomeOf(monitor).status, 0);
            QCOMPARE(folder.read("rebuilt"), folder.read("direct"));
            QVERIFY(QFile::remove(folder.file("rebuilt")));
        }
    }
};

QTEST_GUILESS_MAIN(SendTest)
#include "send_test.moc"
