#include "engine/core/time.h"
#include "engine/sources/sim/simulator.h"
#include "tests/app/alert_cases.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

struct Score {
    double relativeError = 0;
    double coverage = 0;
};

/// Scores the 6 h forecasts in rows whose only quantile is p50. It samples them on the hour, and leaves out
/// the first quarter of the series.
Score scoreOf(const QByteArray& csv)
{
    const QByteArrayList rows = csv.trimmed().split('\n').mid(1);
    std::vector<QByteArrayList> hours;
    TimeReader times;
    const auto hourOf = [&times](const QByteArray& row) {
        return std::chrono::ceil<std::chrono::hours>(times.read(row.left(row.indexOf(',')).toStdString()));
    };
    const auto first = hourOf(rows.front());
    for (const QByteArray& row : rows) {
        hours.resize((hourOf(row) - first) / 1h + 1, hours.empty() ? QByteArrayList() : hours.back());
        hours.back() = row.split(',').mid(3, 4);
    }
    double error = 0;
    double persistence = 0;
    double covered = 0;
    double count = 0;
    for (std::size_t hour = hours.size() / 4; hour + 6 < hours.size(); ++hour) {
        const auto cell = [&](int column) {
            return hours[hour][column].isEmpty() ? NAN : hours[hour][column].toDouble();
        };
        const double outcome = hours[hour + 6][0].toDouble();
        persistence += std::abs(outcome - cell(0));
        error += std::abs(outcome - cell(1));
        covered += cell(2) <= outcome && outcome <= cell(3) ? 1 : 0;
        ++count;
    }
    return {error / persistence, covered / count};
}

} // namespace

class PredictionCommandTest : public QObject {
    Q_OBJECT

private slots:
    void init() { QFile::remove(m_folder.file("alerts.jsonl")); }

    void forecastBeatsPersistenceOnRealData_data()
    {
        QTest::addColumn<QString>("ofStations");
        QTest::addColumn<double>("most");
        QTest::newRow("alone") << "off" << 0.66;
        QTest::newRow("with the stations' forecasts") << "6h" << 0.61;
    }

    void forecastBeatsPersistenceOnRealData()
    {
        NEED_DATA();
        QFETCH(const QString, ofStations);
        QFETCH(const double, most);
        QStringList buoys;
        for (const QFileInfo& file : QDir(dataPath("ndbc/historical")).entryInfoList({"*h2005*"})) {
            buoys << file.filePath();
        }
        QCOMPARE(buoys.size(), 4);
        const QStringList molene = {dataPath("stations/molene"), "--missing", "mq"};
        const QStringList latest = {dataPath("ndbc/latest_obs")};
        QList<QStringList> series = {
            {dataPath("stations/melbourne_pedestrians_January_2019.csv"), "--wide", "--missing", "-1,undefined"}};
        for (const auto& [input, values] : {std::pair(molene, "t,u,ff"), {latest, "ATMP,WTMP"}, {buoys, "WTMP,PRES"}}) {
            for (const QString& value : QString(values).split(',')) {
                series << input + QStringList{"--value", value};
            }
        }
        double logs = 0;
        for (const QStringList& input : series) {
            const Outcome run = runProgram(
                QStringList{"run", "--forecast", "6h", "--station-forecast", ofStations, "--quantiles", "50"} + input);
            QVERIFY2(run.out.startsWith("time,station,count,p50,forecast,lower,upper"), qPrintable(run.err));
            const Score score = scoreOf(run.out);
            qInfo("%s %s: %.3f of persistence, %.1f%% covered", qPrintable(QFileInfo(input.front()).fileName()),
                  qPrintable(input.back()), score.relativeError, 100 * score.coverage);
            QVERIFY(score.relativeError <= 0.95);
            QVERIFY(score.coverage >= 0.87 && score.coverage <= 0.93);
            logs += std::log(score.relativeError);
        }
        const double mean = std::exp(logs / static_cast<double>(series.size()));
        qInfo("geometric mean: %.3f", mean);
        QVERIFY(mean <= most);
    }

    void theOddBuoyIsFoundInRealData()
    {
        NEED_DATA();
        const Outcome run = check({dataPath("ndbc/latest_obs"), "--value", "WTMP"});
        QVERIFY(std::ranges::any_of(casesOf(m_folder.read("alerts.jsonl")), [](const QJsonObject& found) {
            return found["station"] == "22107" && found["value"] == -27.8 &&
                   found["time"].toString().contains("-05-14T");
        }));
        QSet<QString> flagged;
        for (const QJsonObject& found : casesOf(m_folder.read("alerts.jsonl"))) {
            flagged += found["check"] == "silent" ? QSet<QString>() : QSet{found["station"].toString()};
        }
        const QJsonObject summary = QJsonDocument::fromJson(m_folder.read("summary.json")).object();
        qInfo("%lld of %d stations are flagged, silence aside", flagged.size(), summary["stations"].toInt());
        QVERIFY2(flagged.size() < summary["stations"].toInt() / 25, qPrintable(run.err));
    }

    /// Every fiftieth buoy is faulty, starting with one that the seed picks. The limits were chosen on seeds 1 to 12.
    void theSimulatorsFaultyBuoysAreFound()
    {
        const QStringList regions = {"carolina",  "gulf",   "maine",   "california",
                                     "caribbean", "oregon", "bermuda", "alaska"};
        int found = 0;
        int falselyFlagged = 0;
        constexpr int seeds = 10;
        for (int seed = 101; seed < 101 + seeds; ++seed) {
            QCOMPARE(check({QString("sim:ocean?seed=%1&updates=%2").arg(seed).arg(300 * 144 * 7)}).status, 0);
            QSet<QString> flagged;
            for (const QJsonObject& one : casesOf(m_folder.read("alerts.jsonl"))) {
                flagged << one["station"].toString();
            }
            const std::uint32_t firstFaulty = SimRandom(seed).below(50);
            for (const QString& name : flagged) {
                const qsizetype id =
                    regions.indexOf(name.section('-', 0, 0)) + 8 * (name.section('-', 1).toLongLong() - 1);
                ++(id % 50 == firstFaulty ? found : falselyFlagged);
            }
        }
        qInfo("%d of %d faulty buoys and %d of %d sound ones are flagged", found, 6 * seeds, falselyFlagged,
              294 * seeds);
        QVERIFY(found >= 0.95 * 6 * seeds);
        QVERIFY(falselyFlagged < 0.01 * 294 * seeds);
    }

    /// The uniform simulator's updates have from 0 to 1,023 readings, so some of their medians are far from 50.
    void noiseIsNotFlagged()
    {
        const Outcome run = check({"sim:uniform?stations=100&updates=60000"});
        QVERIFY2(run.err.contains("stations flagged: 0 of 100"), qPrintable(run.err));
    }

    void flagsAndAlertsAreWrittenAsDocumented()
    {
        const QString file = m_folder.file("a.csv", "time,station,value\n0,a,1\n1,\"=b\"\"\",50\n2,a,60\n");
        const Outcome run = runProgram({"run", file, "--quantiles", "50", "--flags", "--check", "range=0,55,0,40",
                                        "--alert", "P50>55", "--alerts", m_folder.file("alerts.jsonl")});
        QCOMPARE(run.out, "time,station,count,p50,station_median,percentile,range_flag,spike_flag,rate_flag,flat_flag,"
                          "moved_flag,outside_flag\n"
                          "1970-01-01T00:00:00Z,a,1,1,1,50,1,2,2,2,2,2\n"
                          "1970-01-01T00:00:01Z,\"'=b\"\"\",2,50,50,75,3,2,2,2,2,2\n"
                          "1970-01-01T00:00:02Z,a,2,60,60,75,4,2,2,2,2,2\n");
        QCOMPARE(
            m_folder.read("alerts.jsonl"),
            "{\"time\":\"1970-01-01T00:00:01Z\",\"station\":\"=b\\\"\",\"value\":50,\"flag\":3,\"check\":\"range\","
            "\"count\":1,\"message\":\"=b\\\" reads 50, outside 0 to 40\",\"limits\":\"0,55,0,40\"}\n"
            "{\"time\":\"1970-01-01T00:00:02Z\",\"station\":\"a\",\"value\":60,\"flag\":4,\"check\":\"range\","
            "\"count\":1,\"message\":\"a reads 60, outside 0 to 55\",\"limits\":\"0,55,0,40\"}\n"
            "{\"time\":\"1970-01-01T00:00:02Z\",\"value\":60,\"flag\":3,\"rule\":\"p50 > 55\",\"count\":1,"
            "\"message\":\"p50 > 55: p50 is 60\"}\n");
        QVERIFY(run.err.contains("alerts: 3; stations flagged: 2 of 2"));
        QCOMPARE(runProgram({"run", file, "--alert", "p50 > 55", "--alerts", "-", "--quiet"}).out.count("\"rule\""), 1);
        QVERIFY(runProgram({"run", file, "--alert", "p50 > 55"}).err.contains("alert: 1970-01-01T00:00:02Z p50 > 55"));
    }

    void fromGivesTheForecastsOfAWholeRun()
    {
        const QString sea = m_folder.file("sea.jsonl");
        QCOMPARE(runProgram({"send", "sim:ocean?stations=20&updates=9000", "--to", sea, "--speed", "max"}).status, 0);
        const QStringList run = {"run", sea, "--forecast", "1h", "--flags"};
        const QByteArray late = runProgram(run + QStringList{"--from", "2026-01-03T00:00"}).out;
        QVERIFY(late.count('\n') > 1000 && late.count('\n') < 5000 && !late.contains(",,"));
        QVERIFY(runProgram(run).out.endsWith(late.mid(late.indexOf('\n'))));
    }

    void aReplayPrintsThePredictorsColumns()
    {
        const QString recording = m_folder.file("outputs.tidemark");
        const Outcome live = runProgram({"run", "sim:ocean?stations=20&updates=300", "--record", recording,
                                         "--predictor", m_folder.file("counts.cu", countingMedian(false).c_str())});
        QVERIFY2(live.out.contains(",median,runs\n") && live.out.endsWith(",300\n"), qPrintable(live.err));
        const Outcome replay = runProgram({"run", recording, "--alert", "runs > 99"});
        QCOMPARE(replay.out, live.out);
        QCOMPARE(replay.err.count("runs is 100"), 1);
        QCOMPARE(runProgram({"run", recording, "--alert", "rums > 99"}).status, 2);
        QCOMPARE(runProgram({"run", recording, "--alert", "runs > 99", "--window", "3"}).status, 2);
        const Outcome beside = runProgram({"run", recording, "-"}, "station,value\na,1\n");
        QCOMPARE(beside.status, 0);
        QVERIFY2(!beside.out.contains("runs") && beside.err.contains("left out"), qPrintable(beside.err));
    }

    void aKillInMidCompileLeavesNothingBehind()
    {
        const QString temporary = m_folder.file("tmp");
        QVERIFY(QDir().mkpath(temporary));
        // This compiler kills its caller, and then waits to be ended.
        const QString compiler = m_folder.file("c++", "#!/bin/sh\ntrap ': > \"$0.ended\"; exit' TERM\n"
                                                      "kill -s KILL $PPID\ncommand -p sleep 60 & wait\n");
        QVERIFY(QFile::setPermissions(compiler, QFile::ReadOwner | QFile::ExeOwner));
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("PATH", QFileInfo(compiler).path());
        environment.insert("TMPDIR", temporary);
        QProcess run;
        run.setProcessEnvironment(environment);
        run.start(programPath(),
                  {"run", "sim:ocean", "--backend", "cpu", "--predictor", m_folder.file("any.cu", "\n")});
        QVERIFY(run.waitForFinished(60'000));
        QCOMPARE(run.exitStatus(), QProcess::CrashExit);
        QTRY_VERIFY_WITH_TIMEOUT(QDir(temporary).isEmpty() && QFile::exists(compiler + ".ended"), 30'000);
    }

    void wrongUseNamesTheCause_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("cause");
        const QString kernel = m_folder.file("k.cu", "TIDEMARK_OUTPUTS(x); struct Predictor { void predict(const "
                                                     "Fleet&, Outputs&) {} };");
        QTest::newRow("no unit") << "--forecast|6" << 2 << "--forecast";
        QTest::newRow("no forecast") << "--alert|lower < 0" << 2 << "needs --forecast";
        QTest::newRow("no quantile") << "--alert|p98 > 0" << 2 << "not among --quantiles";
        QTest::newRow("no check") << "--check|ranges=1,2" << 2 << "there is no check";
        QTest::newRow("no predictor") << "--predict-every|5" << 2 << "--predictor";
        QTest::newRow("a wrong predictor")
            << "--predictor|" + m_folder.file("bad.cu", "\nnonsense x;") << 1 << "bad.cu(2): error";
        QTest::newRow("over the kernel") << "--predictor|" + kernel + "|--alerts|" + kernel << 2 << "k.cu";
        QTest::newRow("among the rows") << "--alerts|-" << 2 << "needs --quiet";
        QTest::newRow("full disk") << "--alert|count > 0|--alerts|/dev/full" << 1 << "/dev/full";
    }

    void wrongUseNamesTheCause()
    {
        QFETCH(const QString, arguments);
        QFETCH(const QString, cause);
        const Outcome run = runProgram(QStringList{"run", "sim:ocean?updates=10"} + arguments.split('|'));
        QTEST(run.status, "status");
        QVERIFY2(run.err.contains(cause), qPrintable(run.err));
    }

private:
    Outcome check(const QStringList& input) const
    {
        QFile::remove(m_folder.file("alerts.jsonl"));
        return runProgram(QStringList{"run", "--quiet", "--alerts", m_folder.file("alerts.jsonl"), "--summary",
                                      m_folder.file("summary.json")} +
                          input);
    }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(PredictionCommandTest)
#include "prediction_command_test.moc"
