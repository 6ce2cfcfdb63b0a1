#include "engine/outputs/encoding_output.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/sending.h"
#include "tests/support/live/web_server.h"

#include <sstream>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// They need float64, and lie among the workload's updates.
constexpr const char* meterLines = R"({"time":"2026-01-01T00:00:01Z","station":"meter","values":[16777217,0.1,1e300]}
{"time":"2026-01-01T00:00:02Z","station":"price","values":[1234567.89]}
)";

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
};

QTEST_GUILESS_MAIN(SendTest)
#include "send_test.moc"
