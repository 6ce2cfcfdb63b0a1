#include "engine/analysis/predictor/predictor_compiler.h"
#include "tests/app/service.h"
#include "tests/support/test_setup.h"

#include <QTcpServer>
#include <QUdpSocket>

#include <fcntl.h>
#include <sys/stat.h>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Without its header, the depth would be taken for a reading.
QByteArray reports(const QByteArray& station, int count)
{
    QByteArray text = "station,depth,value\n";
    for (int i = 0; i < count; ++i) {
        text += station + ",5," + QByteArray::number(1000 + i) + '\n';
    }
    return text;
}

} // namespace

/// `tidemark serve` goes back to a GPU that works again.
class ComebackTest : public QObject {
    Q_OBJECT

private slots:
    /// Each link's bytes come in pieces that end anywhere, before, during and after the restart.
    void noLinkLosesAnUpdate()
    {
        const QString program = QCoreApplication::applicationDirPath() + "/emulated_tidemark";
        if (!QFileInfo::exists(program)) {
            QSKIP("this build has no CUDA");
        }
        const ScratchFolder folder;
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const QString port = freePort();
        const QString ring = "shm://comeback" + QString::number(QCoreApplication::applicationPid());
        QFile log(folder.file("log.csv"));
        QFile fifo(folder.file("fifo"));
        QFile serial;
        QVERIFY(log.open(QIODevice::WriteOnly | QIODevice::Unbuffered) &&
                mkfifo(qPrintable(fifo.fileName()), 0600) == 0);
        QVERIFY(serial.open(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), QIODevice::WriteOnly | QIODevice::Unbuffered,
                            QFile::AutoCloseHandle) &&
                unlockpt(serial.handle()) == 0);

        qputenv("TIDEMARK_EMULATED_GPU", "dies=150");
        Service service({"-", log.fileName(), fifo.fileName(), "--follow", "tcp-listen://127.0.0.1:" + port,
                         "udp://127.0.0.1:" + port, "tcp://127.0.0.1:" + QString::number(server.serverPort()),
                         QString("serial://") + ptsname(serial.handle()), ring, "--store", folder.file("store"),
                         "--quantiles", "0,100"},
                        program);
        qunsetenv("TIDEMARK_EMULATED_GPU");
        QVERIFY2(service.says("listening on", 2) && service.says("baud") && service.says("serving on the GPU"),
                 qPrintable(service.printedErrors()));
        QTRY_VERIFY(server.hasPendingConnections());
        QVERIFY(fifo.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
        QTcpSocket client;
        client.connectToHost("127.0.0.1", port.toUShort());
        QVERIFY(client.waitForConnected());
        Peer toRing(programPath(), {"send", "-", "--to", ring});
        Peer frames(programPath(), {"send", "-", "--to", "tcp://127.0.0.1:" + port, "--format", "binary"});
        QUdpSocket datagrams;

        const QMap<QByteArray, QIODevice*> links = {
            {"stdin", &service}, {"file", &log},    {"fifo", &fifo},     {"client", &client},
            {"serial", &serial}, {"ring", &toRing}, {"frames", &frames}, {"server", server.nextPendingConnection()}};
        constexpr int count = 1000;
        constexpr int pieceBytes = 11;
        int piece = 0;
        const auto sendPiece = [&](qsizetype bytes) {
            for (const auto& [station, link] : links.asKeyValueRange()) {
                link->write(reports(station, count).mid(qsizetype{piece} * pieceBytes, bytes));
            }
            datagrams.writeDatagram("udp," + QByteArray::number(1000 + piece++), QHostAddress::LocalHost,
                                    port.toUShort());
            QTest::qWait(20);
        };
        while (service.printedErrors().count("serving on the GPU") < 2 && piece < count) {
            sendPiece(pieceBytes);
        }
        QVERIFY2(service.printedErrors().contains("The CPU has taken over") && piece < count,
                 qPrintable(service.printedErrors()));
        sendPiece(-1);
        QVERIFY2(service.hasPrinted(count * static_cast<int>(links.size()) + piece),
                 qPrintable(service.printedErrors()));
        QCOMPARE(service.stop(), 0);

        QVERIFY2(service.printedErrors().count("skipped: 0, dropped: 0") == 2, qPrintable(service.printedErrors()));
        QCOMPARE(service.printed().count('\n'), 1 + count * links.size() + piece);
        QVERIFY(service.printed().endsWith(",9," + QByteArray::number(999 + piece) + ",1999\n"));
        QVERIFY(runProgram({"run", folder.file("store")}).out == service.printed());
    }

    /// A trap lasts as long as the process. This one comes only while the first program runs.
    void aRealGpuComesBackAfterATrap()
    {
        NEED_GPU_IF(true);
        if (!whyPredictorsCannotCompile().empty()) {
            QSKIP("NVRTC is not installed");
        }
        const ScratchFolder folder;
        const auto predictor = [&folder](const QByteArray& more) {
            return folder.file("p.cu", "TIDEMARK_OUTPUTS(n); struct Predictor { __device__ void "
                                       "predict(const Fleet& fleet, Outputs& out) { " +
                                           more + " out.n = fleet.count; } };");
        };
        Service service({"-", "--store", folder.file("store"), "--backend", "cuda", "--quantiles", "50", "--predictor",
                         predictor("if (fleet.count == 2) __trap();")});
        QVERIFY2(service.says("serving on the GPU"), qPrintable(service.printedErrors()));
        service.send("station,depth,value\na,5,1\nb,5,2\nc,5,");
        QVERIFY2(service.says("The CPU has taken over"), qPrintable(service.printedErrors()));
        predictor("");
        QVERIFY2(service.says("serving on the GPU", 2), qPrintable(service.printedErrors()));
        service.send("30\n");
        QVERIFY(service.hasPrinted(3));
        QCOMPARE(service.stop(), 0);
        QVERIFY2(service.printed().endsWith(",c,3,2,3\n"), service.printed());
        QCOMPARE(service.printedErrors().count("The CPU has taken over"), 1);
    }
};

QTEST_GUILESS_MAIN(ComebackTest)
#include "comeback_test.moc"
