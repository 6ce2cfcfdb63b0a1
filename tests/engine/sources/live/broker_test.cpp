#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

QStringList sorted(QStringList texts)
{
    texts.sort();
    return texts;
}

} // namespace

class BrokerTest : public QObject {
    Q_OBJECT

private slots:
    void mqttTakesTheStationFromTheTopic()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start());
        LiveRun run("mqtt://127.0.0.1:" + broker.port() + "/sea/+/temp/#");
        QVERIFY(run.waitUntilRunning());
        QVERIFY(broker.publish("sea/b1/temp", "12.5"));
        QVERIFY(broker.publish("sea/b1/wind", "99"));
        QVERIFY(broker.publish("sea/b2/temp/deep", "{\"value\": 4}"));
        QVERIFY(broker.publish("sea/b3/temp", "offline"));
        QVERIFY(broker.publish("sea/b3/temp", "{\"station\":\"own\",\"values\":[1,2]}"));
        QTRY_COMPARE(run.updates(), QStringList({"b1 12.5", "b2/deep 4", "own 1 2"}));
        QVERIFY(run.lastError().contains("sea/b3/temp"));
        QCOMPARE(run.finalCounts(), "4 = 3 + 1 + 0");
    }

    void mqttOutlastsItsBroker()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        LiveRun run("mqtt://127.0.0.1:" + broker.port() + "/+");
        for (const QByteArray& payload : {QByteArray("1"), QByteArray("2")}) {
            QTRY_COMPARE(run.status().state, SourceStatus::State::Waiting);
            QVERIFY(broker.start() && run.waitUntilRunning() && broker.publish("a", payload));
            QTRY_VERIFY(run.updates().contains("a " + payload));
            broker.stop();
        }
        QVERIFY(run.events().contains("reconnected and subscribed"));
    }

    void aNamedMqttClientGetsWhatItHasMissed()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        const QString url = "mqtt://127.0.0.1:" + broker.port() + "/+?client=monitor";
        QVERIFY(broker.start() && LiveRun(url).waitUntilRunning());
        QVERIFY(broker.publish("a", "1"));
        {
            const LiveRun later(url);
            QTRY_COMPARE(later.updates(), QStringList("a 1"));
        }
        LiveRun other(QString(url).replace("/+", "/new/+"));
        QVERIFY(other.waitUntilRunning() && broker.publish("b", "2") && broker.publish("new/c", "3"));
        QTRY_COMPARE(other.updates(), QStringList("c 3"));
        QVERIFY(other.lastError().contains("subscribed to before"));
    }

    void mqttChecksPasswordAndCertificate()
    {
        NEED_PROGRAM("mosquitto");
        NEED_PROGRAM("openssl");
        const ScratchFolder folder;
        QVERIFY(makeCertificate(folder, "right", "IP:127.0.0.1") && makeCertificate(folder, "wrong", "DNS:a.invalid"));
        QVERIFY(feed("mosquitto_passwd", {"-b", "-c", folder.file("users"), "ann", "hunter2"}));
        const QString settings = "password_file " + folder.file("users") + "\ncertfile %1.crt\nkeyfile %1.key";
        Mosquitto right(folder, settings.arg(folder.file("right")));
        Mosquitto wrong(folder, settings.arg(folder.file("wrong")));
        QVERIFY(right.start() && wrong.start());
        qputenv("TIDEMARK_PASSWORD", "hunter2");
        qputenv("OTHER_PASSWORD", "hunter3");
        const QString url = "mqtts://ann@127.0.0.1:%1/+?%2";
        const QString trust = "ca=" + folder.file("right.crt");

        LiveRun run(url.arg(right.port(), trust));
        QVERIFY2(run.waitUntilRunning(), qPrintable(run.lastError()));
        QVERIFY(right.publish("a", "1", {"-u", "ann", "-P", "hunter2", "--cafile", folder.file("right.crt")}));
        QTRY_COMPARE(run.updates(), QStringList("a 1"));

        const QMap<QString, QString> refusals = {
            {url.arg(right.port(), trust + "&password-env=OTHER_PASSWORD"), "Not authorized"},
            {url.arg(right.port(), ""), "certificate verify failed"},
            {url.arg(wrong.port(), "ca=" + folder.file("wrong.crt")), "host name verification failed"}};
        for (const auto& [input, cause] : refusals.asKeyValueRange()) {
            LiveRun refused(input);
            QTRY_VERIFY2(refused.lastError().contains(cause), qPrintable(refused.lastError()));
            QVERIFY(!refused.events().contains("hunter"));
        }
    }

    void kafkaReadsAllPartitionsFromAnOffset()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        for (const QString partition : {"0", "1", "2", "3"}) {
            QVERIFY(kafka.produce(QString("p%1|1\np%1|2\np%1|3\n").arg(partition).toUtf8(), {"-p", partition}));
        }
        LiveRun all(kafka.url());
        LiveRun fromOne(kafka.url("?offset=1"));
        LiveRun last(kafka.url("?offset=-1"));
        LiveRun atEnd(kafka.url("?offset=end"));
        LiveRun pastTheEnd(kafka.url("?offset=999"));
        QTRY_COMPARE(all.applied(), 12U);
        QTRY_COMPARE(fromOne.applied(), 8U);
        QTRY_COMPARE(sorted(last.updates()), QStringList({"p0 3", "p1 3", "p2 3", "p3 3"}));
        QTRY_VERIFY(kafka.produce("new|4\n") && atEnd.applied() > 0 && pastTheEnd.applied() > 0);
        QCOMPARE(pastTheEnd.updates().front(), "new 4");
        QCOMPARE(atEnd.updates().front(), "new 4");
    }

    void aKafkaGroupGoesOnWhereItLeftOff()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        const ScratchFolder folder;
        // The session is short because the mock makes a new member wait until the last member's session has expired.
        const QString url =
            kafka.url("?group=g&config=" + folder.file("kafka.conf", "# quick\r\nsession.timeout.ms = "
                                                                     "5000\r\nheartbeat.interval.ms=300\r\n"));
        for (const QByteArray& value : {QByteArray("1"), QByteArray("2")}) {
            QVERIFY(kafka.produce("a|" + value + "\nb|" + value + '\n'));
            LiveRun run(url);
            QTRY_COMPARE_WITH_TIMEOUT(sorted(run.updates()), QStringList({"a " + value, "b " + value}), 30'000);
        }
    }

    void kafkaOutlastsAnOutageAndTakesTombstones()
    {
        NEED_PROGRAM("kcat");
        MockKafka kafka("buoys");
        QVERIFY(kafka.produce("a|1\na|nonsense\n"));
        LiveRun run(kafka.url());
        QTRY_COMPARE(run.applied(), 1U);
        kafka.setUp(false);
        QTRY_COMPARE_WITH_TIMEOUT(run.status().state, SourceStatus::State::Waiting, 20'000);
        kafka.setUp(true);
        QVERIFY(kafka.produce("a|2\na|\n", {"-Z"}));
        QTRY_COMPARE_WITH_TIMEOUT(run.updates(), QStringList({"a 1", "a 2", "a"}), 20'000);
        QVERIFY(run.waitUntilRunning());
        QVERIFY(run.engine().entries().empty());
        QCOMPARE(run.finalCounts(), "4 = 3 + 1 + 0");
    }

    void kafkasSettingsReachTheLibrary()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        const ScratchFolder folder;
        QVERIFY(kafka.produce("a|1\n"));
        LiveRun plain(kafka.url("?config=" + folder.file("plain.conf", "security.protocol=plaintext\n")));
        LiveRun secure(kafka.url("?config=" + folder.file("tls.conf", "security.protocol=ssl\n")));
        QTRY_COMPARE(plain.applied(), 1U);
        QTRY_COMPARE_WITH_TIMEOUT(secure.status().state, SourceStatus::State::Waiting, 20'000);
        QCOMPARE(secure.applied(), 0U);
    }
};

QTEST_GUILESS_MAIN(BrokerTest)
#include "broker_test.moc"
