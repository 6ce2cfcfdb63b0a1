#include "engine/sources/live/brokers/mqtt_inbox.h"
#include "engine/sources/live/brokers/mqtt_names.h"
#include "engine/sources/live/brokers/mqtt_repeats.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/manual_clock.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// Publishes a reading of the station "mark", and waits until the run has applied it, and so all that came before.
bool markArrives(const Mosquitto& broker, const LiveRun& run, const QByteArray& value)
{
    return broker.publish("mark", value) &&
           QTest::qWaitFor([&] { return run.updates().contains("mark " + value); }, 20'000);
}

bool waitUntilDown(LiveRun& run)
{
    return QTest::qWaitFor([&] { return run.status().state == SourceStatus::State::Waiting; }, 20'000);
}

QStringList updatesOf(const LiveRun& run, const QString& station)
{
    return run.updates().filter(QRegularExpression('^' + station + ' '));
}

} // namespace

class MqttTest : public QObject {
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

    void recordsArriveAsMessages()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start());
        ColumnChoice columns;
        columns.values = {"temp"};
        LiveRun run("mqtt://127.0.0.1:" + broker.port() + "/+", columns);
        QVERIFY(run.waitUntilRunning());
        QVERIFY(broker.publish("influx", "air,site=a hum=40i,temp=1.5 1700000000000000000\n"
                                         "air,site=b note=\"wet\nwindy\",temp=2.5 1700000001000000000\n"));
        QVERIFY(broker.publish("sketch", "hum:48,temp:3.5\r\nhum:49,temp:4.5\r\n"));
        QVERIFY(broker.publish("api", R"({
            "data": [{"station": "c", "time": 1700000002, "temp": 5.5},
                     {"station": "d", "time": 1700000003, "temp": 16777217}]
        })"));
        QTRY_COMPARE(run.updates(), QStringList({"a 1.5", "b 2.5", "sketch 3.5", "sketch 4.5", "c 5.5", "d 16777217"}));
        QCOMPARE(run.finalCounts(), "6 = 6 + 0 + 0");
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

    void onlyAChangedRetainedMessageIsAppliedAgain_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<bool>("only311");
        for (const char* settings : {"", "?client=monitor", "?qos=0"}) {
            QTest::addRow("5%s", settings) << settings << false;
            QTest::addRow("3.1.1%s", settings) << settings << true;
        }
    }

    void onlyAChangedRetainedMessageIsAppliedAgain()
    {
        QFETCH(const QString, settings);
        QFETCH(const bool, only311);
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start() && broker.publish("old", "1", {"-r"}) && broker.publish("changed", "1", {"-r"}));
        MqttRelay relay(broker.port(), only311);
        LiveRun run("mqtt://127.0.0.1:" + relay.port() + "/+" + settings);
        QVERIFY(run.waitUntilRunning());
        QVERIFY(broker.publish("old", "2") && broker.publish("later", "1", {"-r"}) && broker.publish("later", "2"));
        QVERIFY(broker.publish("same", "1", {"-r"}) && broker.publish("same", "1", {"-r"}));
        QVERIFY(markArrives(broker, run, "1"));
        relay.cut();
        QVERIFY(waitUntilDown(run) && broker.publish("changed", "2", {"-r"}));
        relay.mend();
        QVERIFY(run.waitUntilRunning() && markArrives(broker, run, "2"));
        QStringList updates = run.updates();
        updates.sort();
        QCOMPARE(updates, QStringList({"changed 1", "changed 2", "later 1", "later 2", "mark 1", "mark 2", "old 1",
                                       "old 2", "same 1", "same 1"}));
        const bool keepsASession = settings == "?client=monitor" || (settings.isEmpty() && !only311);
        QTRY_COMPARE(run.events().contains("has not kept"), !keepsASession);
        QTRY_COMPARE(run.events().contains("may have been lost in break 1"), keepsASession);
    }

    void aShortBreakLosesAndRepeatsNoMqttMessage()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start());
        MqttRelay relay(broker.port(), false);
        LiveRun run("mqtt://127.0.0.1:" + relay.port() + "/+");
        QVERIFY(run.waitUntilRunning());
        relay.muteClient();
        QVERIFY(broker.publish("a", "1") && broker.publish("a", "2") && markArrives(broker, run, "1"));
        relay.cut();
        QVERIFY(waitUntilDown(run) && broker.publish("a", "2") && broker.publish("a", "3"));
        relay.mend();
        QVERIFY(run.waitUntilRunning() && markArrives(broker, run, "2"));
        QCOMPARE(updatesOf(run, "a"), QStringList({"a 1", "a 2", "a 2", "a 3"}));
        QCOMPARE(run.finalCounts(), "6 = 6 + 0 + 0");
    }

    void whatMosquittoDropsInABreakIsCounted_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QString>("counts");
        QTest::newRow("mosquitto") << "" << "31 = 11 + 0 + 20";
        QTest::newRow("a broker that gives no name") << "sys_interval 0" << "11 = 11 + 0 + 0";
    }

    void whatMosquittoDropsInABreakIsCounted()
    {
        QFETCH(const QString, settings);
        QFETCH(const QString, counts);
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder, "allow_anonymous true\nmax_queued_messages 10\n" + settings);
        QVERIFY(broker.start());
        MqttRelay relay(broker.port(), false);
        LiveRun run("mqtt://127.0.0.1:" + relay.port() + "/+");
        QVERIFY(run.waitUntilRunning());
        relay.cut();
        QVERIFY(waitUntilDown(run));
        QVERIFY(feed("mosquitto_pub", {"-h", "127.0.0.1", "-p", broker.port(), "-q", "1", "-t", "a", "-l"},
                     numberedLines(30)));
        relay.mend();
        QVERIFY(run.waitUntilRunning() && markArrives(broker, run, "1"));
        QTRY_VERIFY(run.events().contains(settings.isEmpty() ? "dropped at least 20" : "may have been lost"));
        QCOMPARE(run.finalCounts(), counts);
    }

    void subscriptionsDoNotShareMadeUpNames()
    {
        const auto placeOf = [](const std::string& input, const ColumnChoice& columns = {}) {
            return MqttNames::takePlace({Url::parse("mqtt://" + input), MqttSettings::Use::Subscribing}, columns);
        };
        const auto nameIn = [&](const std::string& input, const char* topic, const ColumnChoice& columns = {}) {
            return MqttNames(placeOf(input, columns)).stationOf(topic);
        };
        const MqttNames::Place fixed = placeOf("a/sensor/temp");
        MqttNames::Place north = placeOf("a/north/+/temp");
        QCOMPARE(nameIn("a/north/+/temp", "north/1/temp"), "1");
        QCOMPARE(nameIn("a/south/+/temp", "south/1/temp"), "1 (south/+/temp)");
        QCOMPARE(nameIn("a/south/+/+", "south/1/temp"), "1/temp");
        QCOMPARE(nameIn("b/sensor/temp", "sensor/temp"), "sensor/temp (b:1883)");
        QCOMPARE(nameIn("b/sensor/wind", "sensor/wind"), "sensor/wind");
        QCOMPARE(nameIn("a/#", "sensor/temp"), "sensor/temp");
        ColumnChoice otherwise;
        otherwise.window = 2;
        QCOMPARE(nameIn("a/north/+/temp", "north/1/temp", otherwise), "1 (north/+/temp 2)");
        north.reset();
        QCOMPARE(nameIn("a/south/+/temp", "south/1/temp"), "1");
    }

    void aNamedMqttClientGetsNoOldRetainedMessageAndNoCopies()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        const QString url = "mqtt://127.0.0.1:" + broker.port() + "/%1?client=monitor";
        QVERIFY(broker.start() && broker.publish("a", "1", {"-r"}) && LiveRun(url.arg("#")).waitUntilRunning());
        QVERIFY(broker.publish("a", "2"));
        LiveRun run(url.arg("+"));
        QVERIFY(run.waitUntilRunning() && broker.publish("b", "3") && broker.publish("b", "3"));
        QVERIFY(markArrives(broker, run, "1"));
        QCOMPARE(updatesOf(run, "a").back(), "a 2");
        QCOMPARE(updatesOf(run, "b"), QStringList({"b 3", "b 3"}));
    }

    void anEqualMessageARoundOfIdentifiersLaterIsNoRedelivery()
    {
        MqttRepeats repeats;
        const auto isRepeat = [&](int id) {
            return repeats.isRepeat(
                {.topic = "a", .payload = "1", .id = static_cast<std::uint16_t>(id), .fromSession = true});
        };
        repeats.connected(false);
        for (int id = 1; id <= UINT16_MAX; ++id) {
            QVERIFY(!isRepeat(id));
        }
        repeats.connected(true);
        QVERIFY(isRepeat(UINT16_MAX));
        QVERIFY(!isRepeat(1));
    }

    void aRecentMapKeepsWhatIsInUse()
    {
        RecentMap<int, 4> map;
        for (std::size_t passing = 1; passing <= 20; ++passing) {
            ++map[0];
            map[passing] = 1;
        }
        QCOMPARE(map[0], 20);
        QCOMPARE(map[19], 1);
        QCOMPARE(map[1], 0);
    }

    void theInboxWaitsForASlowReaderAndCountsWhatAStalledOneLoses()
    {
        ManualClock clock;
        MqttInbox inbox(1, [](const MqttInbox::Message& message) { return message.payload.size(); }, clock);
        const auto putWhileFull = [&](const char* payload) {
            auto put = std::async(std::launch::async, [&inbox, payload] { inbox.put({"t", payload}); });
            clock.awaitWaiter(clock.now() + MqttInbox::longestWait);
            return put;
        };
        inbox.put({"t", "a"});
        std::future<void> put = putWhileFull("bb");
        MqttInbox::Taken taken = inbox.take({});
        put.get();
        QCOMPARE(taken.message->payload, "a");
        QCOMPARE(taken.events.at(0).lostUpdates, 0U);

        put = putWhileFull("ccc");
        clock.advance(MqttInbox::longestWait);
        put.get();
        inbox.put({"t", "d"});
        taken = inbox.take({});
        QCOMPARE(taken.message->payload, "d");
        QCOMPARE(taken.events.size(), 1U);
        QCOMPARE(taken.events.front().lostUpdates, 5U);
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
};

QTEST_GUILESS_MAIN(MqttTest)
#include "mqtt_test.moc"
