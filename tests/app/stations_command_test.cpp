// The options of the stations' forecast and of the `neighbours` check, and positions that are not on the globe.

#include "tests/app/alert_cases.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

#include <QRegularExpression>
#include <QTest>

#include <cmath>
#include <numbers>

using namespace tidemark::test;

namespace {

QByteArray headerOf(const QStringList& options)
{
    const QByteArray out = runProgram(QStringList{"run", "sim:ocean?updates=5", "--quantiles", "50"} + options).out;
    return out.left(out.indexOf('\n'));
}

} // namespace

class StationsCommandTest : public QObject {
    Q_OBJECT

private slots:
    void columnsAreAddedOnlyWhenAskedFor()
    {
        QCOMPARE(headerOf({"--station-forecast", "6h"}),
                 "time,station,count,p50,station_forecast,station_low,station_high");
        QCOMPARE(headerOf({"--station-forecast", "off", "--checks"}), "time,station,count,p50");
        QVERIFY(headerOf({"--flags"}).endsWith(",outside_flag"));
        QVERIFY(headerOf({"--flags", "--check", "neighbours=off"}).endsWith(",outside_flag"));
        for (const char* const limit : {"neighbours", "neighbours=on", "neighbours=2"}) {
            QVERIFY2(headerOf({"--flags", "--check", limit}).endsWith(",outside_flag,neighbours_flag"), limit);
        }
        QVERIFY(headerOf({"--flags", "--check", "neighbours of PRES=2", "--variables", "WTMP,PRES",
                          "--station-forecast", "1h"})
                    .endsWith(",neighbours_flag,station_forecast,station_low,station_high"));
    }

    void eachVariableAndGroupIsForecastAsIfItWereAlone()
    {
        const QStringList options = {"--quantiles", "50",      "--station-forecast", "1h",
                                     "--flags",     "--check", "neighbours"};
        const QString sea = m_folder.file("sea.jsonl");
        runProgram({"send", "sim:ocean?stations=48&updates=9000", "--variables", "WTMP,PRES", "--group", "region",
                    "--speed", "max", "--to", sea});
        QByteArrayList expected;
        for (const QByteArray& row :
             runProgram(QStringList{"run", sea, "--variables", "all", "--group", "group"} + options).out.split('\n')) {
            if (row.contains(",PRES,gulf,")) {
                expected << QByteArray(row).replace(",PRES,gulf,", ",");
            }
        }
        QVERIFY(expected.size() > 1000 && !expected.back().endsWith(','));
        const Outcome alone =
            runProgram(QStringList{"run", sea, "--where", "variable=PRES", "--where", "group=gulf"} + options);
        QCOMPARE(alone.out.trimmed().split('\n').mid(1), expected);
    }

    void anAlarmComesBeforeTheWavesDo()
    {
        // Each buoy's waves pass 4 m once a day: a's just after 4 o'clock, and b's twelve hours later. c's never do.
        QByteArray rows = "time,station,WVHT\n";
        for (int hour = 0; hour < 24 * 12; ++hour) {
            const double wave = std::sin(hour * std::numbers::pi / 12);
            rows += QString("%1,a,%2\n%1,b,%3\n%1,c,%4\n")
                        .arg(hour * 3600)
                        .arg(2.25 + 2 * wave)
                        .arg(2.25 - 2 * wave)
                        .arg(2 + wave)
                        .toUtf8();
        }
        const auto alertsOf = [&](const QString& rule) {
            QList<QJsonObject> last =
                casesOf(runProgram({"run", m_folder.file("waves.csv", rows), "--station-forecast", "3h", "--alert",
                                    rule, "--no-checks", "--quiet", "--alerts", "-"})
                            .out);
            last.removeIf([](const QJsonObject& one) { return !one["time"].toString().contains("-01-11T"); });
            return last;
        };
        const QList<QJsonObject> ofAny = alertsOf("station_forecast > 4.1");
        QCOMPARE(ofAny.size(), 2);
        QCOMPARE(ofAny[0]["station"], "a");
        QCOMPARE(ofAny[0]["time"], "1970-01-11T02:00:00Z");
        QVERIFY(ofAny[0]["message"].toString().contains(
            QRegularExpression(R"(^station_forecast > 4.1: a is forecast to read 4\.\d+ in 3h, between)")));
        QCOMPARE(ofAny[1]["time"], "1970-01-11T14:00:00Z");
        const QList<QJsonObject> ofOne = alertsOf("b's forecast of WVHT > 4.1 for 1h");
        QCOMPARE(ofOne.size(), 1);
        QCOMPARE(ofOne[0]["time"], "1970-01-11T15:00:00Z");
    }

    void aRuleOnACountClearsAtZero()
    {
        QByteArray rows = "time,station,value\n";
        for (int hour = 0; hour < 24 * 20; ++hour) {
            rows += QString("%1,a,%2\n").arg(hour * 3600).arg(hour % 24 < 12 ? 0 : 50 + hour * 7919 % 41).toUtf8();
        }
        const Outcome run = runProgram({"run", m_folder.file("counts.csv", rows), "--station-forecast", "6h", "--alert",
                                        "station_low > 0", "--quiet"});
        QVERIFY2(run.err.count("is forecast to read") >= 10, qPrintable(run.err));
    }

    void aCheckThatHadNoPositionsSaysSo()
    {
        const QStringList options = {"--check", "neighbours=1", "--quiet"};
        QVERIFY(runProgram(QStringList{"run", "sim:uniform?updates=5"} + options)
                    .err.contains("no station has a position"));
        QVERIFY(
            !runProgram(QStringList{"run", "sim:ocean?updates=5"} + options).err.contains("no station has a position"));
    }

    void theSummaryHasTheScore()
    {
        const Outcome run = runProgram({"run", "sim:ocean?stations=20&updates=9000", "--station-forecast", "auto",
                                        "--quiet", "--summary", m_folder.file("summary.json")});
        QVERIFY2(run.err.contains(
                     QRegularExpression(R"(station forecast 1h ahead: 0\.\d\d times the error of persistence)")),
                 qPrintable(run.err));
        const QJsonValue forecast = QJsonDocument::fromJson(m_folder.read("summary.json"))["station_forecast"];
        QVERIFY(forecast["horizon_s"] == 3600 && forecast["scored"].toInt() > 1000);
        const QStringList large = {"run", "sim:ocean?stations=5001&updates=20000", "--station-forecast", "auto",
                                   "--quiet"};
        QVERIFY(runProgram(large).err.contains("must be given a horizon"));
        QVERIFY(
            !runProgram(large + QStringList{"--alert", "station_low > 99"}).err.contains("must be given a horizon"));
    }

    void aPredictorsOutputKeepsANameThatAColumnHasSinceTaken()
    {
        const QString kernel =
            m_folder.file("low.cu", "TIDEMARK_OUTPUTS(station_low); struct Predictor { __device__ void predict(const "
                                    "Fleet&, Outputs& out) { out.station_low = 77; } };");
        const Outcome run = runProgram({"run", "sim:ocean?updates=3", "--predictor", kernel, "--station-forecast", "1h",
                                        "--alert", "station_low > 70"});
        QVERIFY2(run.out.endsWith(",,,,77\n") && run.err.contains("station_low is 77"), qPrintable(run.err));
    }

    void anImpossiblePositionIsCountedAndCostsNoReading_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("a table") << QByteArray(
            "time,station,lat,lon,value\n1,a,10,20,1\n2,a,45.5N,20,2\n3,a,,,3\n4,a,10,-999,4\n");
        QTest::newRow("JSON") << QByteArray(R"({"time":1,"station":"a","lat":10,"lon":20,"value":1}
{"time":2,"station":"a","lat":91,"lon":20,"value":2}
{"time":3,"station":"a","lat":null,"lon":null,"value":3}
{"time":4,"station":"a","lat":10,"lon":400,"value":4}
)");
    }

    void anImpossiblePositionIsCountedAndCostsNoReading()
    {
        QFETCH(const QByteArray, text);
        for (const QString& input : {m_folder.file("positions.txt", text), QString("-")}) {
            const ScratchFolder folder;
            const QString recording = folder.file("run.tidemark");
            const Outcome run = runProgram({"run", input, "--quiet", "--record", recording}, input == "-" ? text : "");
            runProgram({"send", recording, "--speed", "max", "--to", folder.file("results.jsonl")});
            QVERIFY2(run.err.contains("skipped: 0, dropped: 0, missing readings: 2"), qPrintable(run.err));
            QCOMPARE(run.err.count("\"a\" has a position that is not on the globe"), 1);
            QCOMPARE(folder.read("results.jsonl").count(R"("lat":10,"lon":20)"), 4);
        }
    }

    void wrongUseNamesTheCause_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("cause");
        QTest::newRow("no unit") << "--station-forecast|6" << "--station-forecast";
        QTest::newRow("too far") << "--station-forecast|4000d" << "from 1us to 3650d";
        QTest::newRow("a rule without it") << "--alert|station_high > 4" << "needs --station-forecast";
        QTest::newRow("a station's rule without it")
            << "--forecast|1h|--alert|a's forecast > 4" << "needs --station-forecast";
        QTest::newRow("a limit below 0") << "--check|neighbours=-1" << "write neighbours=AMOUNT";
        QTest::newRow("another spelling") << "--check|neighbors=off" << "neighbours";
    }

    void wrongUseNamesTheCause()
    {
        QFETCH(const QString, arguments);
        QFETCH(const QString, cause);
        const Outcome run = runProgram(QStringList{"run", "sim:ocean?updates=10"} + arguments.split('|'));
        QCOMPARE(run.status, 2);
        QVERIFY2(run.err.contains(cause), qPrintable(run.err));
    }

private:
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(StationsCommandTest)
#include "stations_command_test.moc"
