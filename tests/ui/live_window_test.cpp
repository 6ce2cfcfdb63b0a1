#include "tests/support/live/peers.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/models/link_kinds.h"

using namespace tidemark;
using namespace tidemark::test;

class LiveWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void everyKindHasAFormThatGivesItsUrlBack()
    {
        const QMap<QString, SourceSpec> specs = {
            {"UDP", {{"udp://127.0.0.1:1?allow=127.0.0.0/8"}, {{"t"}, {"id"}, {}}, {}}},
            {"TCP: connect", {{"tcp://127.0.0.1:1"}, {{}, {}, {}, true}, {}}},
            {"TCP: listen", {{"tcp-listen://127.0.0.1:1?clients=3"}, {}, {}}},
            {"Shared memory", {{"shm://a"}, {}, {}}},
            {"Serial port", {{"serial:///dev/ttyTest?baud=9600&parity=even"}, {}, {}}},
            {"HTTP", {{"http://127.0.0.1:1/a?b=c#timeout=5s"}, {}, {}, false, {}, {}, false, std::chrono::minutes(1)}},
            {"NOAA's latest buoy reports", {{"noaa:latest?url=http://127.0.0.1:1/"}, {}, {}}},
            {"MQTT", {{"mqtts://ann@127.0.0.1/a/+/#?qos=0"}, {}, {}}},
            {"Kafka", {{"kafka://127.0.0.1:1,127.0.0.1:2/a?offset=end&group=g"}, {}, {}}},
            {"Files or folders", {{m_folder.path("later.csv")}, {}, {}, false, {}, {}, true}}};
        QCOMPARE(specs.size(), std::ssize(linkKinds()) + 1);
        for (const auto& [kind, spec] : specs.asKeyValueRange()) {
            SourceSpec given;
            SourceDialog::ask("Edit", spec, m_window.get(), [&](const SourceSpec& accepted) { given = accepted; });
            QCOMPARE(shown<QComboBox>(dialog(), "kind")->currentText(), kind);
            clickOk(dialog());
            QCOMPARE(commandFor(given), commandFor(spec));
        }
    }

    void aListenerSaysWhyNothingIsPlottedAndThenPlots()
    {
        NEED_PROGRAM("socat");
        const QString port = freePort();
        click(m_window.get(), "add");
        pick(shown<QComboBox>(dialog(), "kind"), "TCP: listen");
        type(shown<QLineEdit>(dialog(), "hosts"), "127.0.0.1");
        clickOk(dialog());
        QVERIFY(label("finding").contains("give a port"));
        type(shown<QLineEdit>(dialog(), "hosts"), "127.0.0.1:" + port);
        clickOk(dialog());
        QTRY_VERIFY2(notice().contains("tidemark send sim:ocean"), qPrintable(notice()));

        Peer client("socat", {"-u", "-", "TCP4:127.0.0.1:" + port});
        client.send("{\"station\":\"b1\",\"a\":1,\"b\":2}\n");
        QTRY_VERIFY2(notice().contains("every row was skipped"), qPrintable(notice()));
        client.send("{\"station\":\"b1\",\"value\":7}\n");
        QTRY_COMPARE(lastValue("fleetPlot"), 7.0);
        QCOMPARE(notice(), "");
        QTRY_VERIFY2(label("counters").endsWith("56 bytes received\nSkipped: 1, dropped: 0"),
                     qPrintable(label("counters")));
        QVERIFY(shown<QPlainTextEdit>(m_window.get(), "details")->toPlainText().contains("Last error: "));
    }

    void aDeadSourceLooksDead()
    {
        NEED_PROGRAM("socat");
        openWindow(m_clock);
        const QString port = freePort();
        m_monitor->add({{"tcp-listen://127.0.0.1:" + port.toStdString()}, {}, {}});
        const auto activity = [this] { return m_monitor->engine().sources().front().activity; };
        QTRY_VERIFY(activity().starts_with("listening"));
        Peer client("socat", {"-u", "-", "TCP4:127.0.0.1:" + port});
        client.send("{\"station\":\"a\",\"time\":10,\"value\":7}\n{\"station\":\"a\",\"time\":11,\"value\":7}\n");
        QTRY_COMPARE(m_monitor->engine().totals().updates, 2U);
        m_clock.advance(std::chrono::seconds(60));
        QTRY_COMPARE(label("rate"), "no update for 60 s");
        advanceClock(std::chrono::milliseconds(400));
        QTRY_COMPARE(label("stale"), "1 stale");
        for (const char* const name : {"fleetPlot", "streamsPlot"}) {
            QCOMPARE(plot(name)->xAxis->range(), QCPRange(10, 71));
        }
        QCOMPARE(m_monitor->table().csv().split('\n')[1], "a,60,0,1,7,50,");
    }

    void aFloodCanBePausedAndRemoved()
    {
        NEED_PROGRAM("socat");
        const QString port = freePort();
        m_monitor->add({{"tcp://127.0.0.1:" + port.toStdString()}, {}, {}});
        QTRY_COMPARE(cell(0, SourcesModel::State), "retrying");
        QTRY_VERIFY(notice().contains("Connection refused"));
        const Peer flood("socat", {"-u", "EXEC:yes 7", "TCP4-LISTEN:" + port + ",bind=127.0.0.1"});
        QTRY_VERIFY(m_monitor->snapshot().sources.front().applied > 10'000);
        QTRY_VERIFY(m_monitor->snapshot().sources.front().updatesPerSecond > 0);
        click(m_window.get(), "pause");
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        click(m_window.get(), "remove");
        answer("Remove");
        QTRY_VERIFY(notice().startsWith("No source"));
    }

private:
    QString notice() const { return plot("fleetPlot")->findChild<QCPItemText*>()->text().simplified(); }
};

QTEST_MAIN(LiveWindowTest)
#include "live_window_test.moc"
