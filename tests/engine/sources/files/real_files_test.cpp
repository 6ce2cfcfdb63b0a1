#include "tests/support/live/peers.h"
#include "tests/support/program.h"
#include "tests/support/test_setup.h"

#include <QDir>
#include <QTest>

using namespace tidemark::test;

class RealFilesTest : public QObject {
    Q_OBJECT

    ScratchFolder m_cases;

private slots:
    void initTestCase() { NEED_DATA(); }

    void readAsAnIndependentReaderDoes_data()
    {
        NEED_NUMPY();
        QFile script(":/independent_reading.py");
        QVERIFY(script.open(QIODevice::ReadOnly));
        QVERIFY(feed(pythonWithNumpy(), {"-", dataPath(), m_cases.file("")}, script.readAll()));
        QTest::addColumn<QString>("name");
        const QFileInfoList cases = QDir(m_cases.file("")).entryInfoList({"*.args"});
        QVERIFY(cases.size() >= 40);
        for (const QFileInfo& each : cases) {
            QTest::newRow(qPrintable(each.completeBaseName())) << each.completeBaseName();
        }
    }

    void readAsAnIndependentReaderDoes()
    {
        QFETCH(const QString, name);
        const Outcome outcome = runProgram(QStringList{"send", "--to", "-", "--format", "binary"} +
                                           QString(m_cases.read(name + ".args")).split('\n'));
        QVERIFY2(outcome.status == 0 && !outcome.err.contains("warning"), qPrintable(outcome.err));
        QVERIFY(outcome.out == m_cases.read(name + ".frames"));
    }

    void whatNeedsAnOptionSaysSo_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("message");
        QTest::newRow("order") << "csv/hobo_20024370.txt?value=2" << "--date-order";
        QTest::newRow("minus one") << "stations/melbourne_pedestrians_January_2019.csv?wide&missing=undefined"
                                   << "--missing -1";
        QTest::newRow("no WTMP") << "ndbc/realtime/44029.ocean.gz" << "--variables; it has DEPTH, OTMP";
        QTest::newRow("nested") << "market/COINBASE.ws.28.0.gz?value=bids" << "holds an array";
        QTest::newRow("variable") << "profiles/1901462_prof.nc" << "TEMP, TEMP_ADJUSTED";
        QTest::newRow("raw") << "binary/dot11n_65mbps.dat" << "--raw";
    }

    void whatNeedsAnOptionSaysSo()
    {
        QFETCH(const QString, input);
        QFETCH(const QString, message);
        const Outcome outcome = runProgram({"run", dataPath(input), "--quiet"});
        QVERIFY2(outcome.err.contains(message), qPrintable(outcome.err));
    }
};

QTEST_GUILESS_MAIN(RealFilesTest)
#include "real_files_test.moc"
