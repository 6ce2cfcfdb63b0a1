#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark::test;

namespace {

constexpr const char* meters = "time,station,value\n"
                               "2026-01-01T00:00:00Z,a,0.1\n"
                               "2026-01-01T00:00:01Z,b,16777217\n"
                               "2026-01-01T00:00:02Z,c,-1.23456789012345e-300\n"
                               "2026-01-01T00:00:03Z,b,1e300\n";
constexpr const char* allDigits = "time,station,count,p0,p100\n"
                                  "2026-01-01T00:00:00Z,a,1,0.1,0.1\n"
                                  "2026-01-01T00:00:01Z,b,2,0.1,16777217\n"
                                  "2026-01-01T00:00:02Z,c,3,-1.23456789012345e-300,16777217\n"
                                  "2026-01-01T00:00:03Z,b,3,-1.23456789012345e-300,1e+300\n";
constexpr const char* rounded = "time,station,count,p0,p100\n"
                                "2026-01-01T00:00:00Z,a,1,0.1,0.1\n"
                                "2026-01-01T00:00:01Z,b,2,0.1,16777216\n"
                                "2026-01-01T00:00:02Z,c,3,0,16777216\n";

Outcome runExtremes(const QStringList& arguments, const QByteArray& input = {})
{
    return runProgram(QStringList{"run", "--quantiles", "0,100"} + arguments, input);
}

/// Each frame's flags, as a digit.
QByteArray flagsOf(const QByteArray& frames)
{
    QByteArray flags;
    for (qsizetype at = frames.indexOf("\xffTMF"); at >= 0; at = frames.indexOf("\xffTMF", at + 1)) {
        flags += QByteArray::number(int{frames.at(at + 5)});
    }
    return flags;
}

} // namespace

class PrecisionCommandTest : public QObject {
    Q_OBJECT

private slots:
    void rowsAndTheSortedFileHaveEveryDigit()
    {
        QCOMPARE(runExtremes({m_file, "--sorted", m_folder.file("sorted.csv")}).out, allDigits);
        QCOMPARE(m_folder.read("sorted.csv"), "value,station\n-1.23456789012345e-300,c\n0.1,a\n1e+300,b\n");
        QCOMPARE(runExtremes({"-"}, meters).out, allDigits);
        QCOMPARE(runExtremes({m_file, "--precision", "double"}).out, allDigits);
    }

    void singleRoundsAndItsRecordingDoesToo()
    {
        const QString recording = m_folder.file("single.tidemark");
        const Outcome single = runExtremes({m_file, "--precision", "single", "--record", recording});
        QCOMPARE(single.out, rounded);
        QVERIFY2(single.err.contains("missing readings: 1"), qPrintable(single.err));
        QCOMPARE(runExtremes({recording}).out, rounded);
        QCOMPARE(runExtremes({"-", "--precision", "single"}, meters).out, rounded);
    }

    void sendWritesFloat32FramesWhereTheyLoseNothing()
    {
        const auto send = [this](const QString& precision) {
            return runProgram({"send", m_file, "--to", "-", "--format", "binary", "--precision", precision});
        };
        QCOMPARE(flagsOf(send("auto").out), "0444");
        QCOMPARE(flagsOf(send("double").out), "4444");
        QCOMPARE(runExtremes({"-"}, send("auto").out).out, allDigits);
        const Outcome single = send("single");
        QCOMPARE(flagsOf(single.out), "000");
        QVERIFY2(single.err.contains("too large for --precision single: 1"), qPrintable(single.err));
    }

    void anUnknownPrecisionIsRefused()
    {
        const Outcome outcome = runExtremes({m_file, "--precision", "half"});
        QCOMPARE(outcome.status, 2);
        QVERIFY(outcome.err.contains("auto, single or double"));
    }

private:
    ScratchFolder m_folder;
    QString m_file = m_folder.file("meters.csv", meters);
};

QTEST_GUILESS_MAIN(PrecisionCommandTest)
#include "precision_command_test.moc"
