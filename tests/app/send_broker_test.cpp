#include "tests/support/live/live_run.h"
#include "tests/support/live/sending.h"

#include <QTcpServer>
#include <QTcpSocket>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Stations with a straggler, a clock that steps back, and a report from the future.
QByteArray untimelyReports()
{
    return reportsAt("late", {20, 10}) + reportsAt("back", {90, 1, 2, 3}) + reportsAt("early", {5, 8'000'000'000, 6});
}

} // namespace

/// What `send` leaves on an MQTT broker or in a Kafka topic.
class SendBrokerTest : public QObject {
    Q_OBJECT

private slots:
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

QTEST_GUILESS_MAIN(SendBrokerTest)
#include "send_broker_test.moc"
