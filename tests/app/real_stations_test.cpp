// The stations' forecast and the `neighbours` check on real data. It prints the figures that the manual has.

#include "engine/formats/time/time_reader.h"
#include "tests/app/alert_cases.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDir>
#include <QRegularExpression>

#include <cmath>
#include <random>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

struct Score {
    double relativeError = 0;
    double coverage = 0;
};

/// Scores the forecasts of 6 hours after the first quarter of the series, against the station's nearest report within
/// half an hour of their time. An empty one counts as persistence and as a miss.
Score scoreOf(const QStringList& input)
{
    const Outcome run =
        runProgram(QStringList{"run", "--station-forecast", "6h", "--quantiles", "50", "--flags"} + input);
    struct Row {
        Time time;
        double value = 0;
        QByteArrayList forecast;
    };
    std::map<QByteArray, std::vector<Row>> byStation;
    TimeSpan span{Time::max(), Time::min()};
    TimeReader times;
    for (const QByteArray& line : run.out.trimmed().split('\n').mid(1)) {
        const QByteArrayList cells = line.split(',');
        const Time time = times.read(cells[0].toStdString());
        span = {std::min(span.first, time), std::max(span.last, time)};
        byStation[cells[1]].push_back({time, cells[cells.size() - 11].toDouble(), cells.last(3)});
    }
    double error = 0;
    double persistence = 0;
    double covered = 0;
    double count = 0;
    for (const auto& [station, rows] : byStation) {
        for (const Row& row : rows) {
            const std::ranges::subrange near(std::ranges::lower_bound(rows, row.time + 6h - 30min, {}, &Row::time),
                                             std::ranges::upper_bound(rows, row.time + 6h + 30min, {}, &Row::time));
            if (row.time >= span.at(0.25) && !near.empty()) {
                const double outcome =
                    std::ranges::min(near, {}, [&](const Row& one) { return abs(one.time - row.time - 6h); }).value;
                const bool isEmpty = row.forecast[0].isEmpty();
                persistence += std::abs(outcome - row.value);
                error += std::abs(outcome - (isEmpty ? row.value : row.forecast[0].toDouble()));
                covered +=
                    !isEmpty && row.forecast[1].toDouble() <= outcome && outcome <= row.forecast[2].toDouble() ? 1 : 0;
                ++count;
            }
        }
    }
    return {error / persistence, covered / count};
}

QStringList inputFor(const QString& place, const QString& variable)
{
    if (place == "Melbourne") {
        return {dataPath("stations/melbourne_pedestrians_January_" + variable), "--wide", "--missing", "-1,undefined"};
    }
    QStringList input = {"--value", variable};
    if (place == "four buoys") {
        for (const QFileInfo& file : QDir(dataPath("ndbc/historical")).entryInfoList({"*h2005*"})) {
            input << file.filePath();
        }
    } else if (place == "Queensland") {
        input << dataPath("stations/qld_wave_buoys_2024-04.csv.gz") << "--missing" << "-99.9" << "--time" << "Seconds";
    } else if (place == "Brittany") {
        input << dataPath("stations/molene") << "--missing" << "mq";
    } else {
        input << dataPath("ndbc/latest_obs");
    }
    return input;
}

struct Report {
    Time time;
    QString station;
    /// The cells of the latitude and the longitude.
    QByteArray position;
    double value = 0;
};

/// The first or the last seven days of a variable of NDBC's latest observations.
std::array<std::vector<Report>, 2> weeksOf(const QString& variable, const ScratchFolder& folder)
{
    runProgram({"send", dataPath("ndbc/latest_obs"), "--value", variable, "--speed", "max", "--to",
                folder.file(variable + ".jsonl")});
    std::vector<Report> all;
    TimeReader times;
    for (const QByteArray& line : folder.read(variable + ".jsonl").trimmed().split('\n')) {
        const QJsonObject one = QJsonDocument::fromJson(line).object();
        all.push_back({times.read(one["time"].toString().toStdString()), one["station"].toString(),
                       QByteArray::number(one["lat"].toDouble()) + ',' + QByteArray::number(one["lon"].toDouble()),
                       one["values"][0].toDouble()});
    }
    const auto at = [&all](Time time) { return std::ranges::lower_bound(all, time, {}, &Report::time); };
    return {std::vector(all.begin(), at(all.front().time + 7 * 24h)),
            std::vector(at(all.back().time - 7 * 24h), all.end())};
}

struct Fault {
    double offset = 0;
    double driftADay = 0;
    bool fromMidway = false;
};

struct Share {
    double part = 0;
    double whole = 0;

    void count(bool isPart)
    {
        part += isPart ? 1 : 0;
        ++whole;
    }
    double percent() const { return 100 * part / whole; }
};

/// Spoils one in 20 of the stations that have 50 reports, up or down, and counts which of those stations get alerts.
void inject(const std::vector<Report>& week, const Fault& fault, std::mt19937& random, Share& found, Share& untouched)
{
    std::map<QString, int> reports;
    for (const Report& report : week) {
        ++reports[report.station];
    }
    std::erase_if(reports, [](const auto& station) { return station.second < 50; });
    std::vector<std::pair<QString, int>> spoilt;
    std::ranges::sample(reports, std::back_inserter(spoilt), std::ssize(reports) / 20, random);
    QHash<QString, double> signs;
    for (const auto& [station, count] : spoilt) {
        signs[station] = random() % 2 == 0 ? 1 : -1;
    }

    const Time start = week.front().time + (fault.fromMidway ? 84h : 0h);
    QByteArray text = "time,station,lat,lon,value\n";
    for (const Report& report : week) {
        const double days = toSeconds(report.time - start) / 86'400;
        const double error = days < 0 ? 0 : signs.value(report.station) * (fault.offset + fault.driftADay * days);
        text += QByteArray::fromStdString(formatTime(report.time)) + ',' + report.station.toUtf8() + ',' +
                report.position + ',' + QByteArray::number(report.value + error, 'f', 1) + '\n';
    }
    const ScratchFolder folder;
    QSet<QString> alerted;
    TimeReader times;
    for (const QJsonObject& one :
         casesOf(runProgram({"run", folder.file("week.csv", text), "--quiet", "--alerts", "-"}).out)) {
        const QString station = one["station"].toString();
        if (one["check"] != "silent" &&
            (!signs.contains(station) || times.read(one["time"].toString().toStdString()) >= start)) {
            alerted << station;
        }
    }
    for (const auto& [station, count] : reports) {
        (signs.contains(station) ? found : untouched).count(alerted.contains(station));
    }
}

} // namespace

class RealStationsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { NEED_DATA(); }

    void theForecastMeetsItsTargets()
    {
        const std::vector<std::tuple<QString, QString, double>> series = {
            {"NDBC", "ATMP", 0.75},  {"NDBC", "PRES", 0.67},  {"NDBC", "WSPD", 0.89},
            {"Brittany", "t", 0.82}, {"Brittany", "u", 0.88}, {"Melbourne", "2019.csv", 0.28}};
        double logs = 0;
        for (const auto& [place, variable, most] : series) {
            const Score score = printedScoreOf(place, variable);
            QVERIFY(score.relativeError <= most && score.coverage >= 0.85 && score.coverage <= 0.95);
            logs += std::log(score.relativeError);
        }
        qInfo("geometric mean: %.3f", std::exp(logs / 6));
        QVERIFY(std::exp(logs / 6) <= 0.61);
    }

    void theForecastHoldsOnSeriesThatItWasNotTunedOn()
    {
        const std::vector<std::pair<QString, QString>> series = {{"NDBC", "DEWP"},
                                                                 {"NDBC", "WVHT"},
                                                                 {"Brittany", "ff"},
                                                                 {"Brittany", "td"},
                                                                 {"Melbourne", "2012.csv.gz"},
                                                                 {"four buoys", "PRES"},
                                                                 {"four buoys", "WTMP"},
                                                                 {"Queensland", "SignificantWaveHeight"}};
        for (const auto& [place, variable] : series) {
            const Score score = printedScoreOf(place, variable);
            QVERIFY(score.relativeError <= 1.01 && score.coverage >= 0.85 && score.coverage <= 0.95);
        }
    }

    void injectedFaultsAreFound_data()
    {
        QTest::addColumn<QString>("variable");
        QTest::addColumn<double>("offset");
        QTest::addColumn<double>("driftADay");
        QTest::addColumn<QList<double>>("leastFound");
        QTest::newRow("10 hPa") << "PRES" << 10.0 << 0.0 << QList<double>{95, 93};
        QTest::newRow("4 hPa") << "PRES" << 4.0 << 0.0 << QList<double>{88, 84};
        QTest::newRow("1.5 hPa a day") << "PRES" << 0.0 << 1.5 << QList<double>{87, 67};
        QTest::newRow("5 degrees") << "ATMP" << 5.0 << 0.0 << QList<double>{83, 75};
        QTest::newRow("1.5 degrees a day") << "ATMP" << 0.0 << 1.5 << QList<double>{87, 60};
    }

    void injectedFaultsAreFound()
    {
        QFETCH(const QString, variable);
        QFETCH(const double, offset);
        QFETCH(const double, driftADay);
        QFETCH(const QList<double>, leastFound);
        const ScratchFolder folder;
        const std::array weeks = weeksOf(variable, folder);
        std::mt19937 random(2026);
        std::array<Share, 2> found;
        Share untouched;
        for (std::size_t run = 0; run < 24; ++run) {
            inject(weeks[run / 2 % 2], {offset, driftADay, run % 2 == 1}, random, found[run % 2], untouched);
        }
        qInfo("found from the start %.0f%%, from midway %.0f%%, of %.0f each; untouched %.1f%%", found[0].percent(),
              found[1].percent(), found[0].whole, untouched.percent());
        QVERIFY(found[0].percent() >= leastFound[0] && found[1].percent() >= leastFound[1]);
        QVERIFY(untouched.percent() <= (variable == "PRES" ? 5 : 3.5));
    }

    void theStationsThatReallyAreOffAreFound()
    {
        const Outcome run =
            runProgram({"run", dataPath("ndbc/latest_obs"), "--variables", "PRES,ATMP", "--quiet", "--alerts", "-"});
        for (const auto& [station, amount] : {std::pair("PWAW3", 20), {"OLCN6", 9}, {"SHXA2", 14}}) {
            const QRegularExpressionMatch match =
                QRegularExpression(QString(R"(%1 reads \S+, about (\S+) below its neighbours \w)").arg(station))
                    .match(run.out);
            QVERIFY2(match.hasMatch() && std::abs(match.captured(1).toDouble() - amount) < 1.5, station);
        }
    }

private:
    static Score printedScoreOf(const QString& place, const QString& variable)
    {
        const Score score = scoreOf(inputFor(place, variable));
        qInfo("%s, %s: %.3f of persistence, %.1f%% covered", qPrintable(place), qPrintable(variable),
              score.relativeError, 100 * score.coverage);
        return score;
    }
};

QTEST_GUILESS_MAIN(RealStationsTest)
#include "real_stations_test.moc"
