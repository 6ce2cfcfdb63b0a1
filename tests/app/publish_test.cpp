#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace tidemark;
using namespace tidemark::test;

class PublishTest : public QObject {
    Q_OBJECT

private slots:
    void aSlowReaderGetsAllResults()
    {
        NEED_PROGRAM("python3");
        Peer reader("python3", {"-uc", "import socket, time\n"
                                       "server = socket.create_server(('127.0.0.1', 0))\n"
                                       "print(server.getsockname()[1])\n"
                                       "link = server.accept()[0]\n"
                                       "while link.recv(20000): time.sleep(0.04)"});
        QTRY_VERIFY(reader.printed().endsWith('\n'));
        const QString port = reader.printed().trimmed();
        const Outcome outcome = runProgram({"run", "sim:uniform?stations=50&readings=4&updates=15000", "--quiet",
                                            "--publish", "tcp://127.0.0.1:" + port});
        QVERIFY2(outcome.status == 0 && outcome.err.contains("published: 15000,"), qPrintable(outcome.err));
    }

    void resultsArePublishedToMqtt()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start() && broker.publish("out/ready", "{}", {"-r"}));
        Peer reader("mosquitto_sub", {"-h", "127.0.0.1", "-p", broker.port(), "-q", "1", "-t", "out/#", "-v"});
        QTRY_COMPARE(reader.printed(), "out/ready {}\n");
        const Outcome outcome = runProgram(
            {"run", "-", "--quantiles", "50,99.9", "--publish", "mqtt://127.0.0.1:" + broker.port() + "/out/+"},
            "{\"time\":1,\"station\":\"a\\\"#\",\"values\":[1,2.5,3]}\n"
            "{\"time\":2,\"station\":\"a\\\"#\",\"values\":[]}\n");
        QVERIFY2(outcome.status == 0 && outcome.err.contains("published: 2, unpublished: 0"), qPrintable(outcome.err));
        QTRY_COMPARE(
            reader.printed(),
            "out/ready {}\n"
            "out/a\"%23 "
            "{\"time\":\"1970-01-01T00:00:01Z\",\"station\":\"a\\\"#\",\"count\":3,\"p50\":2.5,\"p99.9\":3}\n"
            "out/a\"%23 "
            "{\"time\":\"1970-01-01T00:00:02Z\",\"station\":\"a\\\"#\",\"count\":0,\"p50\":null,\"p99.9\":null}\n");
    }

    void resultsArePublishedToKafkaInOrder_data()
    {
        QTest::addColumn<QString>("every");
        QTest::addColumn<int>("stride");
        QTest::newRow("all") << "1" << 1;
        QTest::newRow("by count") << "50" << 50;
        QTest::newRow("by time") << "1h" << 0;
    }

    void resultsArePublishedToKafkaInOrder()
    {
        QFETCH(const QString, every);
        QFETCH(const int, stride);
        NEED_PROGRAM("kcat");
        const MockKafka kafka("results");
        const Outcome outcome = runProgram({"run", "sim:uniform?stations=7&readings=20&updates=200", "--publish",
                                            kafka.url(), "--publish-every", every});
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        Peer reader("kcat", {"-C", "-e", "-q", "-b", kafka.brokers(), "-t", "results"});
        const QByteArrayList messages = outcomeOf(reader).out.trimmed().split('\n');
        const QByteArrayList rows = outcome.out.trimmed().split('\n');
        QVERIFY(stride > 0 ? messages.size() == 200 / stride : messages.size() <= 2);
        for (qsizetype back = 0; back < (stride > 0 ? messages.size() : 1); ++back) {
            const QJsonObject result = QJsonDocument::fromJson(messages[messages.size() - 1 - back]).object();
            const QByteArrayList cells = rows[200 - back * stride].split(',');
            QCOMPARE(result["time"].toString(), cells[0]);
            QCOMPARE(result["count"].toInt(), cells[2].toInt());
            QCOMPARE(result["p50"].toDouble(), cells[6].toDouble());
        }
    }

    void aBrokerThatIsAwayDoesNotStopTheEngine()
    {
        const Outcome outcome = runProgram(
            {"run", "sim:uniform?readings=2&updates=50000", "--publish", "mqtt://127.0.0.1:" + freePort() + "/out"});
        QCOMPARE(outcome.out.count('\n'), 50'001);
        QVERIFY2(outcome.status == 1 && outcome.err.contains("published: 0, unpublished: 50000"),
                 qPrintable(outcome.err));
        QVERIFY2(outcome.err.contains("messages are being discarded"), qPrintable(outcome.err));
    }
};

QTEST_GUILESS_MAIN(PublishTest)
#include "publish_test.moc"
