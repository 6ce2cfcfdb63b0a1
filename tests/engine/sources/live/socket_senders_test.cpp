// How a listener tells its senders apart.

#include "engine/formats/wire/message_reader.h"
#include "tests/engine/sources/live/socket_sending.h"

#include <QTcpSocket>
#include <QUdpSocket>

using namespace tidemark;
using namespace tidemark::test;

class SocketSendersTest : public QObject {
    Q_OBJECT

private slots:
    void clientsThatNameNoStationAreKeptApart()
    {
        LiveRun run("tcp-listen://:0");
        const QString title = QString::fromStdString(titleOf(run.status().spec));
        std::array<QTcpSocket, 5> clients;
        QCOMPARE(exchange(run, clients[0], "named,1\n", "127.0.0.3"), "named 1");
        QCOMPARE(exchange(run, clients[1], "2\n"), title + " 2");
        QCOMPARE(exchange(run, clients[2], "value\n3\n", "127.0.0.2"), title + " (127.0.0.2) 3");
        QCOMPARE(exchange(run, clients[3], frame("", {4})), title + " (127.0.0.1 #2) 4");
        QCOMPARE(exchange(run, clients[1], "2\n"), title + " 2");
        clients[1].abort();
        QCOMPARE(exchange(run, clients[3], frame("", {5})), title + " (127.0.0.1 #2) 5");
        QCOMPARE(exchange(run, clients[4], "{\"value\":6}\n"), title + " 6");
    }

    void aConnectionThatIsReplacedLeavesNoStation_data()
    {
        QTest::addColumn<bool>("closes");
        QTest::newRow("closed") << true;
        QTest::newRow("silent") << false;
    }

    void aConnectionThatIsReplacedLeavesNoStation()
    {
        QFETCH(const bool, closes);
        LiveRun run("tcp-listen://:0");
        const QString title = QString::fromStdString(titleOf(run.status().spec));
        QTcpSocket older;
        QTcpSocket newer;
        QCOMPARE(exchange(run, older, "4\n"), title + " 4");
        QCOMPARE(exchange(run, older, "5\n"), title + " 5");
        QCOMPARE(exchange(run, newer, "6\n"), title + " (127.0.0.1 #2) 6");
        if (closes) {
            older.abort();
        }
        const auto isWithdrawn = [&] {
            exchange(run, newer, "7\n");
            return run.updates().contains(title);
        };
        QVERIFY(QTest::qWaitFor(isWithdrawn, 30'000));
        QTRY_COMPARE(run.engine().totals().stationsHolding, 1U);
    }

    void aSocketThatIsHeardBetweenAnothersKeepsItsReadings()
    {
        LiveRun run("udp://:0");
        const QString title = QString::fromStdString(titleOf(run.status().spec));
        std::array<QUdpSocket, 2> sockets;
        QCOMPARE(exchange(run, sockets[0], "5"), title + " 5");
        QCOMPARE(exchange(run, sockets[1], "25"), title + " 25");
        QCOMPARE(exchange(run, sockets[0], "6"), title + " (127.0.0.1 #2) 6");
        QCOMPARE(exchange(run, sockets[1], "26"), title + " 26");
    }

    void aClientThatReconnectsAtOnceKeepsItsName()
    {
        LiveRun run("tcp-listen://:0");
        const quint16 port = run.port().toUShort();
        constexpr int connections = 100;
        for (int i = 0; i < connections; ++i) {
            QTcpSocket client;
            client.connectToHost(QHostAddress::LocalHost, port);
            QVERIFY(client.waitForConnected() && client.write("7\n") == 2 && client.waitForBytesWritten());
        }
        QTRY_COMPARE(run.updates(),
                     QStringList(connections, QString::fromStdString(titleOf(run.status().spec)) + " 7"));
    }

    void udpSendersThatNameNoStationAreKeptApart()
    {
        LiveRun run("udp://:0");
        const QString title = QString::fromStdString(titleOf(run.status().spec));
        std::array<QUdpSocket, 10> passing; // They stay open, so that no port comes up twice.
        for (QUdpSocket& socket : passing) {
            QCOMPARE(exchange(run, socket, "1"), title + " 1");
        }
        std::array<QUdpSocket, 3> steady;
        QCOMPARE(exchange(run, steady[0], "2", "127.0.0.2"), title + " (127.0.0.2) 2");
        for (int turn = 0; turn < 3; ++turn) {
            QCOMPARE(exchange(run, steady[1], "3"), title + " 3");
            QCOMPARE(exchange(run, steady[2], "4"), title + (turn < 2 ? " 4" : " (127.0.0.1 #2) 4"));
        }
    }

    void socketsThatTakeTurnsAreKeptApart_data()
    {
        QTest::addColumn<int>("senders");
        QTest::addColumn<int>("rounds");
        QTest::newRow("two") << 2 << 2;
        QTest::newRow("many") << 70 << 4;
    }

    void socketsThatTakeTurnsAreKeptApart()
    {
        QFETCH(const int, senders);
        QFETCH(const int, rounds);
        LiveRun run("udp://:0");
        const quint16 port = run.port().toUShort();
        std::vector<QUdpSocket> sockets(senders);
        for (int round = 1; round <= rounds; ++round) {
            for (QUdpSocket& socket : sockets) {
                QCOMPARE(socket.writeDatagram("7", QHostAddress::LocalHost, port), 1);
            }
            QTRY_COMPARE(run.updates().size(), qsizetype{round} * senders);
        }
        QCOMPARE(run.updates().last(senders).removeDuplicates(), 0);
    }

    void aSenderWhoseHeaderIsForgottenIsNotMisread()
    {
        class Rows final : public RowSink {
        public:
            void row(const Row& row) override { counts << std::ssize(row.readings); }
            void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { counts << -1; }

            QList<qsizetype> counts;
        } rows;
        MessageReader reader("link", {}, rows);
        const std::string header = "station,value,battery" + std::string(50'000, 'y');
        for (int sender = 0; sender < 500; ++sender) {
            reader.read(header, std::to_string(sender));
        }
        reader.read("a,15,3", "0");
        reader.read("a,15,3", "499");
        reader.read("a,15,3", "one that has sent no header");
        reader.read("station,value,battery\na,15,3", "0");
        QCOMPARE(rows.counts, QList<qsizetype>({-1, 1, 2, 1}));
    }
};

QTEST_GUILESS_MAIN(SocketSendersTest)
#include "socket_senders_test.moc"
