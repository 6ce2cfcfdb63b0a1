#include "engine/analysis/checks/station_checks.h"
#include "engine/analysis/saved_state.h"
#include "tests/support/engine/made_up_weather.h"

#include <QRegularExpression>
#include <QTest>

#include <set>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

using Reports = std::vector<WeatherReport>;
using Names = std::set<std::string>;

struct Findings {
    std::vector<Alert> alerts;
    /// Of the `neighbours` check, for each report.
    std::vector<Flag> flags;

    Names stations(std::string_view check) const
    {
        Names names;
        for (const Alert& alert : alerts) {
            if (alert.cause == check) {
                names.insert(alert.cases.front().station);
            }
        }
        return names;
    }
};

Findings check(const Reports& reports, std::vector<std::string> limits = {})
{
    limits.insert(limits.begin(), {"spike=off", "rate=off"});
    StationChecks checks(CheckSettings::parse(limits));
    StationNames names;
    Findings found;
    for (const auto& [id, time, value, location] : reports) {
        names.admit('s' + std::to_string(id));
        const NeighbourFinding finding =
            location ? checks.neighbours().update(id, time, value, *location) : NeighbourFinding();
        checks.update(id, names[id], {time, value, value, value}, {checks.rank(id, value), &finding, names.view()},
                      true, found.alerts);
        found.flags.push_back(checks.lastVerdict(id)[Check::Neighbours]);
    }
    return found;
}

/// Adds `error(hours since the first)` to the station's values between these hours.
void spoil(Reports& reports, StationId station, int first, int end, const auto& error)
{
    for (WeatherReport& report : reports) {
        if (report.station == station && report.time >= MadeUpWeather::timeAt(first) &&
            report.time < MadeUpWeather::timeAt(end)) {
            report.value += error((report.time - MadeUpWeather::timeAt(first)) / 1h);
        }
    }
}

void shift(Reports& reports, StationId station, int first, int end, double amount)
{
    spoil(reports, station, first, end, [amount](auto /*hours*/) { return amount; });
}

} // namespace

class NeighboursTest : public QObject {
    Q_OBJECT

private slots:
    void weatherIsNoFault()
    {
        for (unsigned seed = 1; seed <= 5; ++seed) {
            const Findings found = check(MadeUpWeather{.seed = seed}.reports());
            QCOMPARE(found.alerts.size(), 0);
            QCOMPARE(found.flags.back(), Flag::Pass);
        }
    }

    void anOffsetIsFoundAndDescribed_data()
    {
        QTest::addColumn<double>("longitude");
        QTest::addColumn<int>("from");
        QTest::addColumn<double>("unit");
        QTest::newRow("from the start") << 0.0 << 0 << 1.0;
        QTest::newRow("from midway") << 0.0 << 100 << 1.0;
        QTest::newRow("at the date line") << 180.0 << 0 << 1.0;
        QTest::newRow("in pascals") << 0.0 << 100 << 100.0;
    }

    void anOffsetIsFoundAndDescribed()
    {
        QFETCH(const double, longitude);
        QFETCH(const int, from);
        QFETCH(const double, unit);
        Reports reports = MadeUpWeather{.longitude = longitude}.reports();
        shift(reports, 17, from, 999, -20);
        for (WeatherReport& report : reports) {
            report.value *= unit;
        }
        const std::vector<Alert> alerts = check(reports, {"moved=off", "outside=off"}).alerts;
        QCOMPARE(alerts.size(), 1);
        QVERIFY(alerts[0].time() >= MadeUpWeather::timeAt(from + 2) &&
                alerts[0].time() <= MadeUpWeather::timeAt(from + 6));
        const QRegularExpressionMatch match =
            QRegularExpression(R"(^s17 reads [\d.]+, about ([\d.]+) below its neighbours s\d+, s\d+, s\d+ and 9 more$)")
                .match(QString::fromStdString(alerts[0].message));
        QVERIFY2(match.hasMatch(), alerts[0].message.c_str());
        QVERIFY(std::abs(match.captured(1).toDouble() / unit - 20) < 1.5);
    }

    void aDriftIsFoundBeforeItLeavesTheFleet()
    {
        Reports reports = MadeUpWeather().reports();
        spoil(reports, 17, 100, 999, [](auto hours) { return 0.03 * static_cast<double>(hours); });
        const Findings found = check(reports);
        QCOMPARE(found.stations("neighbours"), Names{"s17"});
        QCOMPARE(found.stations("outside"), Names());
    }

    void aBlipOfTwoReportsIsNoAlert()
    {
        Reports reports = MadeUpWeather().reports();
        for (StationId id = 5; id < 100; id += 10) {
            shift(reports, id, 50 + static_cast<int>(id), 52 + static_cast<int>(id), 30);
        }
        const Findings found = check(reports);
        QCOMPARE(found.stations("neighbours"), Names());
        QCOMPARE(found.stations("moved").size(), 10);
    }

    void anAbsurdValueNeitherBlindsNorMisleads()
    {
        for (const int hour : {0, 1, 5, 60}) {
            for (const double error : {9999.0, -1e30}) {
                Reports reports = MadeUpWeather().reports();
                shift(reports, 0, hour, hour + 1, error);
                QCOMPARE(check(reports).stations("neighbours"), Names());
                shift(reports, 0, 150, 999, 5);
                QCOMPARE(check(reports).stations("neighbours"), Names{"s0"});
            }
        }
    }

    void aSmallFleetDoesNotLearnAFaultAsUsual()
    {
        for (unsigned seed = 1; seed <= 10; ++seed) {
            for (const double error : {30.0, 1000.0}) {
                Reports reports = MadeUpWeather{.stations = 5, .seed = seed}.reports();
                shift(reports, seed % 5, 0, 999, error);
                QVERIFY2(check(reports).stations("neighbours") == Names{'s' + std::to_string(seed % 5)},
                         qPrintable(QString("seed %1, %2 off").arg(seed).arg(error)));
            }
        }
    }

    void aStationInAnotherUnitGetsNoOtherFlagged()
    {
        for (unsigned seed = 1; seed <= 5; ++seed) {
            Reports reports = MadeUpWeather{.seed = seed}.reports();
            shift(reports, 4, 0, 999, 100'000);
            QCOMPARE(check(reports).stations("neighbours"), Names{"s4"});
        }
    }

    void aFaultAmongStationsThatReadExactlyAlikeIsFound()
    {
        Reports reports = MadeUpWeather{.stations = 30, .hours = 55}.reports();
        std::ranges::for_each(reports, [](WeatherReport& report) { report.value = 10; });
        shift(reports, 4, 50, 999, 20);
        QCOMPARE(check(reports).stations("neighbours"), Names{"s4"});
    }

    void silentNeighboursGiveUpTheirPlaces()
    {
        Reports reports = MadeUpWeather().reports();
        const std::optional<Location> place = reports[99].location;
        std::erase_if(reports,
                      [](const WeatherReport& one) { return one.station < 30 && one.time > MadeUpWeather::timeAt(5); });
        for (WeatherReport& report : reports) {
            report.location = report.station < 30 ? place : report.location;
        }
        shift(reports, 99, 100, 999, 20);
        QVERIFY(check(reports).stations("neighbours").contains("s99"));
    }

    void aLenientLimitDoesNotSilenceTheOtherChecks()
    {
        Reports reports = MadeUpWeather().reports();
        shift(reports, 17, 100, 999, 40);
        const Findings found = check(reports, {"neighbours=50"});
        QCOMPARE(found.stations("neighbours"), Names());
        QCOMPARE(found.stations("moved"), Names{"s17"});
    }

    void aGivenLimitNeedsThreeReportsWhoeverReportsFirst()
    {
        Reports reports = MadeUpWeather().reports();
        shift(reports, 0, 50, 53, 30);
        shift(reports, 99, 60, 63, 30);
        shift(reports, 1, 70, 72, 30);
        QCOMPARE(check(reports, {"neighbours=15"}).stations("neighbours"), (Names{"s0", "s99"}));
    }

    void mendingAStationClearsItsFlagAndRaisesNoAlert()
    {
        Reports reports = MadeUpWeather().reports();
        shift(reports, 17, 0, 100, 10);
        const Findings found = check(reports, {"moved=off", "outside=off"});
        QCOMPARE(found.alerts.size(), 1);
        QCOMPARE(found.flags[99 * 100 + 17], Flag::Suspect);
        QCOMPARE(found.flags[110 * 100 + 17], Flag::Pass);
    }

    void aStationWithoutAPositionOrCompanyIsNotEvaluated()
    {
        Reports reports = MadeUpWeather().reports();
        for (WeatherReport& report : reports) {
            report.location = report.station == 99 ? std::nullopt : report.location;
        }
        QCOMPARE(check(reports).flags.back(), Flag::NotEvaluated);
        QCOMPARE(check(MadeUpWeather{.stations = 3}.reports()).flags.back(), Flag::NotEvaluated);
        QCOMPARE(check(MadeUpWeather{.stations = 4}.reports()).flags.back(), Flag::Pass);
    }

    void aShipIsComparedWithThoseThatItPasses()
    {
        // It calls at another station every hour, and reads what that one does.
        Reports reports = MadeUpWeather().reports();
        for (std::size_t hour = 0; hour < 240; ++hour) {
            const WeatherReport& host = reports[hour * 100 + hour / 4];
            reports[hour * 100 + 99] = {99, host.time, host.value, host.location};
        }
        QCOMPARE(check(reports).stations("neighbours"), Names());
        shift(reports, 99, 100, 999, 20);
        QCOMPARE(check(reports).stations("neighbours"), Names{"s99"});
    }

    void aGivenLimitIsADifferenceInTheReadingsUnit()
    {
        Reports reports = MadeUpWeather{.stations = 8, .hours = 20}.reports();
        for (WeatherReport& report : reports) {
            report.value = report.station == 2 ? 16.2 : 15.7;
            report.location = Location{10, 10};
        }
        QCOMPARE(check(reports, {"neighbours=0.5"}).stations("neighbours"), Names());
        const std::vector<Alert> alerts = check(reports, {"neighbours=0.49", "outside=off"}).alerts;
        QCOMPARE(alerts.size(), 1);
        QCOMPARE(alerts[0].limits, "0.49");
        QVERIFY2(alerts[0].message.starts_with("s2 reads 16.2, about 0.5 above its neighbours"),
                 alerts[0].message.c_str());
    }

    void onlyLearntLimitsExcuseWhatTheNeighboursShare()
    {
        // A deep low passes a far island's 20 stations, and no others.
        Reports reports = MadeUpWeather{.stations = 1200, .hours = 130}.reports();
        for (WeatherReport& report : reports) {
            const double hours = static_cast<double>((report.time - MadeUpWeather::timeAt(100)) / 1h) / 10;
            if (report.station < 20) {
                report.location = Location{60 + static_cast<float>(report.station) / 100, 60};
                report.value = 1010 + report.value / 100 - 80 * std::exp(-hours * hours);
            }
        }
        Reports unplaced = reports;
        for (WeatherReport& report : unplaced) {
            report.location.reset();
        }
        QCOMPARE(check(unplaced).stations("moved").size(), 20);
        QCOMPARE(check(reports).alerts.size(), 0);
        const std::vector<std::string> given = {"moved=20", "outside=20"};
        QCOMPARE(check(reports, given).stations("outside").size(), 20);
        QVERIFY(check(reports, given).alerts == check(unplaced, given).alerts);
    }

    void savingAndRenumberingChangeNothing()
    {
        Reports reports = MadeUpWeather{.stations = 30, .hours = 120}.reports();
        shift(reports, 17, 50, 999, 10);
        NeighbourCheck first;
        const std::size_t half = reports.size() / 2;
        for (const WeatherReport& one : std::span(reports).first(half)) {
            first.update(one.station, one.time, one.value, one.location.value_or(Location()));
        }
        first.forget(4);
        NeighbourCheck second;
        readState(writeState([&](auto& archive) { archive(first); }), 0, [&](auto& archive) { archive(second); });
        std::vector<StationId> old(30);
        std::iota(old.begin(), old.end(), 0);
        std::erase(old, 4);
        second.renumber(old);
        int raised = 0;
        for (const auto& [id, time, value, location] : std::span(reports).subspan(half)) {
            if (id != 4) {
                const NeighbourFinding expected = first.update(id, time, value, location.value_or(Location()));
                const NeighbourFinding found =
                    second.update(id - (id > 4 ? 1 : 0), time, value, location.value_or(Location()));
                QVERIFY(found.flag == expected.flag && found.amount == expected.amount);
                raised += isRaised(found.flag) ? 1 : 0;
            }
        }
        QCOMPARE(raised, 60);
    }
};

QTEST_GUILESS_MAIN(NeighboursTest)
#include "neighbours_test.moc"
