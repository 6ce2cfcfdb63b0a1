#include "engine/net/descriptor.h"
#include "tests/engine/sources/live/socket_sending.h"
#include "tests/support/live/peers.h"

#include <QDir>
#include <QRandomGenerator>
#include <QScopeGuard>
#include <QTcpSocket>
#include <QUdpSocket>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// Returns the descriptors that a child process would inherit.
QStringList inheritableDescriptors()
{
    QStringList descriptors = QDir("/proc/self/fd").entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot);
    descriptors.removeIf([](const QString& number) { return fcntl(number.toInt(), F_GETFD) != 0; });
    return descriptors;
}

} // namespace

class SocketTest : public QObject {
    Q_OBJECT

private slots:
    void init() { NEED_PROGRAM("socat"); }

    void udpTakesAnyFormatInAnyDatagram()
    {
        LiveRun run("udp://:0");
        const QString to = "UDP4:127.0.0.1:" + run.port();
        QVERIFY(run.status().activity.starts_with("listening on 127.0.0.1:"));
        for (const QByteArray& datagram : {QByteArray("b1,1.5,1.7\nb2,2\n"), QByteArray("\x01\x02\xfe"),
                                           QByteArray("{\"station\":\"b3\",\"values\":[3]}"), frame("b4", {4, 5})}) {
            QVERIFY(feed("socat", {"-u", "-", to}, datagram));
        }
        QTRY_COMPARE(run.updates(), QStringList({"b1 1.5 1.7", "b2 2", "b3 3", "b4 4 5"}));
        QCOMPARE(run.finalCounts(), "5 = 4 + 1 + 0");
        QCOMPARE(run.status().bytes, 16U + 3 + 29 + 36);
    }

    void aStarForTheHostMeansLoopback()
    {
        LiveRun run("udp://*:0");
        QVERIFY(run.waitUntilRunning());
        QVERIFY(run.status().activity.starts_with("listening on 127.0.0.1:"));
    }

    void twoSourcesShareAMulticastGroup()
    {
        LiveRun first("udp://239.255.77.1:0?interface=127.0.0.1");
        const QString group = "239.255.77.1:" + first.port();
        LiveRun second("udp://" + group + "?interface=127.0.0.1");
        QVERIFY(second.waitUntilRunning());
        QVERIFY(feed("socat", {"-u", "-", "UDP4-DATAGRAM:" + group + ",ip-multicast-if=127.0.0.1,ip-multicast-ttl=0"},
                     "b1,7\n"));
        QTRY_COMPARE(first.updates(), QStringList("b1 7"));
        QTRY_COMPARE(second.updates(), QStringList("b1 7"));
    }

    void whatTheKernelDropsIsCounted()
    {
        LiveRun run("udp://127.0.0.1:0");
        const quint16 port = run.port().toUShort();
        run.engine().setPaused(run.status().id, true);
        QVERIFY(run.status().paused);
        constexpr std::uint64_t sent = 20'000;
        const QByteArray datagram = "b1,1" + QByteArray(8000, ' ');
        QUdpSocket socket;
        for (std::uint64_t i = 0; i < sent; ++i) {
            QCOMPARE(socket.writeDatagram(datagram, QHostAddress::LocalHost, port), datagram.size());
        }
        run.engine().setPaused(run.status().id, false);
        if (run.events().contains("does not tell")) {
            QSKIP("this kernel does not tell how many datagrams it drops");
        }
        QTRY_COMPARE(run.applied() + run.status().losses.dropped, sent);
        QVERIFY(run.status().losses.dropped > 0);
        QCOMPARE(run.status().received, sent);
        QVERIFY(run.lastError().contains("the kernel dropped"));
    }

    void udpDropsWhatAllowDoesNotName()
    {
        LiveRun run("udp://127.0.0.1:0?allow=127.0.0.2/31");
        const QString to = "UDP4:127.0.0.1:" + run.port();
        QVERIFY(feed("socat", {"-u", "-", to}, "out,1\n"));
        QVERIFY(feed("socat", {"-u", "-", to + ",bind=127.0.0.3"}, "in,1\n"));
        QTRY_COMPARE(run.updates(), QStringList("in 1"));
        QCOMPARE(run.finalCounts(), "2 = 1 + 0 + 1");
        QCOMPARE(run.status().losses.refusedSenders, 1U);
    }

    void allowTakesRangesInSeveralForms_data()
    {
        QTest::addColumn<QString>("address");
        QTest::addColumn<QString>("allow");
        QTest::addColumn<bool>("allowed");
        QTest::newRow("address") << "127.0.0.1" << "127.0.0.1" << true;
        QTest::newRow("short") << "127.0.0.1" << "127.0/16" << true;
        QTest::newRow("netmask") << "127.0.0.1" << "127.0.0.2/255.255.255.254" << false;
        QTest::newRow("all") << "127.0.0.1" << "0.0.0.0/0" << true;
        QTest::newRow("other family") << "127.0.0.1" << "::/0" << false;
        QTest::newRow("v6") << "[::1]" << "::/127" << true;
        QTest::newRow("v6 outside") << "[::1]" << "::2/127,0.0.0.0/0" << false;
        QTest::newRow("v4 on a v6 socket") << "[::ffff:127.0.0.1]" << "127.0.0.0/8" << true;
    }

    void allowTakesRangesInSeveralForms()
    {
        QFETCH(const QString, address);
        QFETCH(const QString, allow);
        QFETCH(const bool, allowed);
        if (address.startsWith('[') && !QUdpSocket().bind(QHostAddress::LocalHostIPv6)) {
            QSKIP("this machine has no IPv6");
        }
        LiveRun run("udp://" + address + ":0?allow=" + allow);
        const QHostAddress to(address == "[::1]" ? QHostAddress::LocalHostIPv6 : QHostAddress::LocalHost);
        QCOMPARE(QUdpSocket().writeDatagram("a,1\n", to, run.port().toUShort()), 4);
        QTRY_COMPARE(run.status().received, 1U);
        QCOMPARE(run.finalCounts(), allowed ? "1 = 1 + 0 + 0" : "1 = 0 + 0 + 1");
    }

    void childProcessesInheritNoSocket()
    {
        const QStringList before = inheritableDescriptors();
        LiveRun udp("udp://127.0.0.1:0");
        LiveRun listener("tcp-listen://127.0.0.1:0");
        LiveRun client("tcp://127.0.0.1:" + listener.port());
        QVERIFY(udp.waitUntilRunning() && client.waitUntilRunning());
        QTRY_VERIFY(listener.status().activity.ends_with("1 client"));
        QCOMPARE(inheritableDescriptors(), before);
    }

    void tcpWaitsForItsServerAndReconnects()
    {
        const QString port = freePort();
        const QStringList serve = {"-u", "-", "TCP4-LISTEN:" + port + ",bind=127.0.0.1,reuseaddr"};
        LiveRun run("tcp://127.0.0.1:" + port);
        QTRY_COMPARE(run.status().state, SourceStatus::State::Waiting);
        QVERIFY(QString::fromStdString(whyNothing(run.status())).contains("Connection refused"));
        QVERIFY(feed("socat", serve, "Logger 2.1 ready\r\n\r\n\r\nb1,1\r\nb2,2.2"));
        QTRY_VERIFY(run.events().contains("the server has closed the connection; trying again"));
        QVERIFY(feed("socat", serve, "b3,3\n"));
        QTRY_COMPARE(run.updates(), QStringList({"b1 1", "b3 3"}));
        QVERIFY(run.events().contains("reconnected"));
        QCOMPARE(run.finalCounts(), "4 = 2 + 2 + 0"); // The banner, and the line that was cut short.
    }

    void aPortThatIsTakenIsWaitedFor()
    {
        auto first = std::make_unique<LiveRun>("tcp-listen://127.0.0.1:0");
        LiveRun second("tcp-listen://127.0.0.1:" + first->port());
        QTRY_VERIFY(second.lastError().contains("in use"));
        first.reset();
        QVERIFY(second.waitUntilRunning());
    }

    void badClientsDoNotDisturbGoodOnes()
    {
        LiveRun run("tcp-listen://:0");
        const QStringList connect = {"-u", "-", "TCP4:127.0.0.1:" + run.port()};
        Peer stalled("socat", connect);
        stalled.send(frame("half", {1, 2, 3}).left(25));
        QByteArray huge = frame("huge", {1});
        huge.replace(8, 4, "\xff\xff\xff\x7f");
        QVERIFY(feed("socat", connect, huge));
        QList<quint32> noise(50'000);
        QRandomGenerator(1).fillRange(noise.data(), noise.size());
        QVERIFY(feed("socat", connect, {reinterpret_cast<const char*>(noise.data()), noise.size() * 4}));

        constexpr int lines = 20'000;
        std::list<Peer> clients;
        for (int client = 0; client < 6; ++client) {
            clients.emplace_back("socat", connect).write(numberedLines(lines, 'c' + QByteArray::number(client)));
        }
        QTRY_COMPARE_WITH_TIMEOUT(run.applied(), std::uint64_t{6} * lines, 30'000);
        QMap<QString, int> next;
        for (const QString& update : run.updates()) {
            QCOMPARE(update.section(' ', 1).toInt(), next[update.left(2)]++);
        }
        stalled.send(frame("half", {1, 2, 3}).mid(25));
        QTRY_COMPARE(run.updates().back(), "half 1 2 3");
        const std::uint64_t skipped = run.status().losses.skipped;
        QVERIFY(skipped >= 2);
        QCOMPARE(run.finalCounts(), QString("%1 = 120001 + %2 + 0").arg(120'001 + skipped).arg(skipped));
    }

    /// Their names make the source drop its table of names while other connections are copying.
    void connectionsThatFloodTogetherLoseAndMixNothing()
    {
        constexpr int each = 12'000;
        LiveRun run("tcp-listen://:0");
        std::list<Peer> clients;
        for (int client = 0; client < 4; ++client) {
            QByteArray frames;
            for (int i = client * each; i < (client + 1) * each; ++i) {
                std::vector<float> readings(200, NAN);
                frames += frame("unread", readings);
                readings[i % 200] = static_cast<float>(i);
                frames += frame(std::to_string(i), readings) + frame(std::to_string(i), {});
            }
            clients.emplace_back("socat", QStringList{"-u", "-", "TCP4:127.0.0.1:" + run.port()}).write(frames);
        }
        QTRY_COMPARE_WITH_TIMEOUT(run.applied(), std::uint64_t{8} * each, 60'000);
        std::array<int, 4> next{};
        for (const QString& update : run.updates()) {
            const int station = update.section(' ', 0, 0).toInt();
            const int place = next.at(station / each)++;
            QCOMPARE(station % each, place / 2);
            QCOMPARE(update.section(' ', 1), place % 2 == 0 ? QString::number(station) : QString());
        }
        QCOMPARE(run.finalCounts(), "96000 = 96000 + 0 + 0");
    }

    void listenersCapAndChooseTheirClients()
    {
        LiveRun run("tcp-listen://127.0.0.1:0?clients=1&allow=127.0.0.2");
        const QString to = "TCP4:127.0.0.1:" + run.port();
        Peer stranger("socat", {"-u", "-", to});
        stranger.send("stranger,1\n");
        QTRY_VERIFY(run.lastError().contains("allow="));
        Peer first("socat", {"-u", "-", to + ",bind=127.0.0.2"});
        first.send("first,1\n");
        QTRY_COMPARE(run.applied(), 1U);
        Peer second("socat", {"-u", "-", to + ",bind=127.0.0.2"});
        second.send("second,1\n");
        QTRY_VERIFY(run.lastError().contains("the limit is 1"));
        first.send("first,2\n");
        QTRY_COMPARE(run.updates(), QStringList({"first 1", "first 2"}));
        QCOMPARE(run.status().losses.refusedSenders, 2U);
    }

    void aClientIsRefusedAndCountedWhenDescriptorsRunOut()
    {
        LiveRun run("tcp-listen://:0");
        QTcpSocket first;
        QCOMPARE(exchange(run, first, "a,1\n"), "a 1");
        QTcpSocket second;
        QVERIFY(second.bind(QHostAddress(QHostAddress::LocalHost)));
        rlimit usual{};
        QCOMPARE(getrlimit(RLIMIT_NOFILE, &usual), 0);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_NOFILE, &usual); });
        const rlimit tight{static_cast<rlim_t>(Descriptor(dup(STDOUT_FILENO), "no descriptor").get()), usual.rlim_max};
        QCOMPARE(setrlimit(RLIMIT_NOFILE, &tight), 0);
        second.connectToHost(QHostAddress::LocalHost, run.port().toUShort());
        QTRY_VERIFY2(run.lastError().contains("too many files"), qPrintable(run.lastError()));
        QCOMPARE(run.status().losses.refusedSenders, 1U);
        QCOMPARE(exchange(run, first, "a,2\n"), "a 2");
    }

    void aLineThatIsSplitBetweenDatagramsIsNotRead()
    {
        LiveRun run("udp://:0");
        QUdpSocket socket;
        for (const QByteArray& datagram : {QByteArray("a,1\n").repeated(1023) + "b,14", QByteArray("92.25\nc,3")}) {
            QCOMPARE(socket.writeDatagram(datagram, QHostAddress::LocalHost, run.port().toUShort()), datagram.size());
        }
        QTRY_VERIFY(run.updates().endsWith("c 3"));
        QCOMPARE(run.finalCounts(), "1025 = 1024 + 1 + 0");
    }

    void aPausedSourceHoldsItsSenderUpAndLosesNothing()
    {
        LiveRun run("tcp-listen://127.0.0.1:0");
        Peer client("socat", {"-u", "-", "TCP4:127.0.0.1:" + run.port()});
        const SourceId id = run.status().id;
        run.engine().setPaused(id, true);
        QVERIFY(run.status().paused);
        client.write(numberedLines(300'000));
        QTRY_VERIFY(run.status().bytes > 0);
        run.engine().playOne(id);
        QTRY_COMPARE(run.updates(), QStringList("b0 0"));
        run.engine().setPaused(id, false);
        QTRY_COMPARE_WITH_TIMEOUT(run.applied(), 300'000U, 30'000);
        QCOMPARE(run.finalCounts(), "300000 = 300000 + 0 + 0");
    }

    void stoppingUnderAFloodAppliesAllThatWasRead()
    {
        LiveRun run("tcp-listen://127.0.0.1:0");
        const Peer flood("socat", {"-u", "EXEC:yes 7", "TCP4:127.0.0.1:" + run.port()});
        QTRY_VERIFY(run.applied() > 50'000);
        const QString counts = run.finalCounts();
        QCOMPARE(counts, QString("%1 = %1 + 0 + 0").arg(run.status().bytes / 2));
    }

    void burstsKeepTheSendersTimesAndAWrongClockExpiresNobody()
    {
        LiveRun run("tcp-listen://127.0.0.1:0");
        run.engine().setExpiry(1min);
        const Time start = std::chrono::system_clock::now();
        const std::vector<Time> times = {start, start + 1s, start + 2s};
        QVERIFY(feed("socat", {"-u", "-", "TCP4:127.0.0.1:" + run.port()},
                     frame("a", {1}, times[0]) + frame("b", {2}, times[1]) + frame("wrong", {3}, start + 24h) +
                         frame("b", {4}, times[0]) + frame("c", {5}, times[2])));
        QTRY_COMPARE(run.times(), times);
        QCOMPARE(run.engine().entries().size(), 3U);
        QCOMPARE(run.finalCounts(), "5 = 3 + 0 + 2");
    }

    void aClockThatIsAheadByMoreThanTheExpiryExpiresNobody()
    {
        LiveRun run("tcp-listen://127.0.0.1:0");
        run.engine().setExpiry(1min);
        const Time now = std::chrono::system_clock::now();
        const Time ahead = now + 30min;
        QVERIFY(feed("socat", {"-u", "-", "TCP4:127.0.0.1:" + run.port()},
                     frame("sound", {1}, now) + frame("fast", {2}, ahead) + frame("fast", {3})));
        // The last frame has no time of its own, so it is not late.
        QTRY_COMPARE(run.times(), std::vector({now, ahead, ahead}));
        QCOMPARE(run.engine().entries().size(), 2U);
    }
};

QTEST_GUILESS_MAIN(SocketTest)
#include "socket_test.moc"
