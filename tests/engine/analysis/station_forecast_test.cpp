#include "engine/analysis/forecast/stations/station_forecaster.h"
#include "engine/analysis/forecast/stations/station_observer.h"
#include "engine/analysis/saved_state.h"
#include "tests/support/engine/made_up_weather.h"

#include <QTest>

#include <fmt/format.h>

#include <map>
#include <ranges>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

using Reports = std::vector<WeatherReport>;
using Forecasts = std::vector<Forecast>;

/// Both halves of the stations' forecast.
struct Forecaster {
    explicit Forecaster(Duration horizon) : observer(horizon), model(horizon) {}

    StationObserver observer;
    StationForecaster model;
};

Forecasts forecastsOf(std::span<const WeatherReport> reports, Forecaster& forecaster)
{
    Forecasts all;
    for (const WeatherReport& one : reports) {
        const StationReport report{one.station, one.time, one.value, one.location};
        Observation seen;
        forecaster.observer.observe(report, seen);
        all.push_back(forecaster.model.next(report, seen));
    }
    return all;
}

Forecasts forecastsOf(const Reports& reports, Duration horizon = 6h)
{
    Forecaster forecaster(horizon);
    return forecastsOf(reports, forecaster);
}

/// As text, in which NaN equals NaN.
std::vector<std::string> textsOf(const Forecasts& forecasts)
{
    std::vector<std::string> texts;
    for (const Forecast& one : forecasts) {
        texts.push_back(fmt::format("{} {} {}", one.value, one.lower, one.upper));
    }
    return texts;
}

/// Scores the forecasts from number `first` on against the reports of exactly a horizon later.
ForecastScore scoreOf(const Reports& reports, const Forecasts& forecasts, std::size_t first, Duration horizon = 6h)
{
    std::map<std::pair<StationId, Time>, double> values;
    for (const WeatherReport& report : reports) {
        values[{report.station, report.time}] = report.value;
    }
    ForecastScore score;
    for (std::size_t i = first; i < reports.size(); ++i) {
        const auto outcome = values.find({reports[i].station, reports[i].time + horizon});
        if (outcome != values.end() && !std::isnan(forecasts[i].value)) {
            ++score.forecasts;
            score.covered += forecasts[i].lower <= outcome->second && outcome->second <= forecasts[i].upper ? 1 : 0;
            score.error += std::abs(outcome->second - forecasts[i].value);
            score.errorOfPersistence += std::abs(outcome->second - reports[i].value);
        }
    }
    return score;
}

double relativeErrorOf(const Reports& reports, Duration horizon = 6h)
{
    return scoreOf(reports, forecastsOf(reports, horizon), reports.size() / 4, horizon).relativeError().value_or(NAN);
}

/// `valueOf` gives a station's value at a step.
Reports series(StationId stations, int steps, const auto& valueOf, Duration gap = 1h)
{
    Reports reports;
    for (int step = 0; step < steps; ++step) {
        for (StationId id = 0; id < stations; ++id) {
            reports.push_back({id, MadeUpWeather::timeAt(0) + step * gap, valueOf(id, step), std::nullopt});
        }
    }
    return reports;
}

/// Each station has a daily cycle with a phase of its own.
Reports cycles(double level, double size)
{
    std::mt19937 random(2);
    std::normal_distribution<double> noise(0, 0.1);
    return series(10, 480, [&](StationId id, int hour) {
        return level + size * (std::sin((hour + 3.0 * id) * std::numbers::pi / 12) + noise(random));
    });
}

} // namespace

class StationForecastTest : public QObject {
    Q_OBJECT

private slots:
    void aRandomWalkCostsLittleAndIsCovered_data()
    {
        QTest::addColumn<StationId>("stations");
        QTest::addColumn<double>("shared");
        QTest::newRow("one station") << 1U << 0.0;
        QTest::newRow("five") << 5U << 0.0;
        QTest::newRow("forty") << 40U << 0.0;
        QTest::newRow("forty that mostly walk together") << 40U << 3.0;
    }

    void aRandomWalkCostsLittleAndIsCovered()
    {
        QFETCH(const StationId, stations);
        QFETCH(const double, shared);
        for (unsigned seed = 1; seed <= 10; ++seed) {
            std::mt19937 random(seed);
            std::normal_distribution<double> noise;
            std::vector<double> own(stations);
            double common = 0;
            const Reports reports = series(stations, 744, [&](StationId id, int /*hour*/) {
                common += id == 0 ? shared * noise(random) : 0;
                return common + (own[id] += noise(random));
            });
            const ForecastScore score = scoreOf(reports, forecastsOf(reports), reports.size() / 4);
            const std::string said = fmt::format("seed {}: {}", seed, ForecastStatus{6h, score}.describe());
            QVERIFY2(score.relativeError() < 1.02, said.c_str());
            QVERIFY2(score.coverage() > 0.85 && score.coverage() < 0.95, said.c_str());
        }
    }

    void neitherUnitNorOffsetMatters()
    {
        const double plain = relativeErrorOf(cycles(-0.5, 1));
        QVERIFY(plain < 0.15);
        for (const auto& [level, size] : {std::pair(1e9, 1e-3), {-1e-30, 1e-32}, {-1e60, 1e60}}) {
            QVERIFY(std::abs(relativeErrorOf(cycles(level, size)) - plain) < 0.005);
        }
    }

    void theStationsUpstreamAreUsed_data()
    {
        QTest::addColumn<double>("longitude");
        QTest::newRow("anywhere") << -40.0;
        QTest::newRow("across the date line") << 180.0;
    }

    void theStationsUpstreamAreUsed()
    {
        QFETCH(const double, longitude);
        Reports reports = MadeUpWeather{.longitude = longitude}.reports();
        const double withPositions = relativeErrorOf(reports);
        for (WeatherReport& report : reports) {
            report.location.reset();
        }
        QVERIFY(withPositions < 0.6 * relativeErrorOf(reports));
    }

    void aFastStreamIsForecastToo()
    {
        std::mt19937 random(1);
        std::normal_distribution<double> noise;
        const Reports reports = series(5, 6000, [&](StationId id, int /*step*/) { return id + noise(random); }, 10ms);
        QVERIFY(relativeErrorOf(reports, 1s) < 0.75); // The mean would give 0.71.
    }

    void itScoresItselfAsAnOutsiderWould()
    {
        const Reports reports = MadeUpWeather{.stations = 20}.reports();
        Forecaster forecaster(6h);
        const ForecastScore expected = scoreOf(reports, forecastsOf(reports, forecaster), 0);
        const ForecastScore own = forecaster.model.score();
        QVERIFY(expected.forecasts > 4000);
        QCOMPARE(own.forecasts, expected.forecasts);
        QCOMPARE(own.covered, expected.covered);
        QCOMPARE(own.error, expected.error);
        QCOMPARE(own.errorOfPersistence, expected.errorOfPersistence);
    }

    void aHorizonThatEndsBetweenReportsIsScoredToo()
    {
        Forecaster forecaster(90min);
        forecastsOf(cycles(0, 1), forecaster);
        const ForecastScore score = forecaster.model.score();
        QVERIFY(score.forecasts > 4000 && score.relativeError() < 0.6 && std::abs(score.coverage() - 0.9) < 0.03);
    }

    void anAbsurdValueDoesNoLastingHarm_data()
    {
        QTest::addColumn<int>("hour");
        QTest::addColumn<double>("value");
        for (const int hour : {0, 4, 60}) {
            for (const double value : {9999.0, -1e30, 1e300}) {
                QTest::addRow("%g at hour %d", value, hour) << hour << value;
            }
        }
    }

    void anAbsurdValueDoesNoLastingHarm()
    {
        QFETCH(const int, hour);
        QFETCH(const double, value);
        Reports reports = cycles(15, 5);
        const ForecastScore clean = scoreOf(reports, forecastsOf(reports), reports.size() / 2);
        reports[hour * 10 + 3].value = value;
        const ForecastScore score = scoreOf(reports, forecastsOf(reports), reports.size() / 2);
        QCOMPARE(score.forecasts, clean.forecasts);
        QVERIFY2(score.error < 1.2 * clean.error, qPrintable(QString::number(score.error / clean.error)));
    }

    void aSlowClockChangesNoOtherForecast()
    {
        const Reports reports = MadeUpWeather{.stations = 20, .hours = 100}.reports();
        Reports withSlow;
        for (const WeatherReport& report : reports) {
            withSlow.push_back(report);
            if (report.station == 7) {
                withSlow.push_back({20, report.time - 41h, report.value / 7, report.location});
            }
        }
        const Forecasts all = forecastsOf(withSlow);
        Forecasts ofOthers;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (withSlow[i].station != 20) {
                ofOthers.push_back(all[i]);
            }
        }
        QCOMPARE(textsOf(ofOthers), textsOf(forecastsOf(reports)));
    }

    void aFastClockCostsTheOthersLittle()
    {
        const Reports reports = cycles(15, 5);
        Reports withFast = reports;
        for (WeatherReport& report : withFast) {
            report.time += report.station == 4 ? 24h : 0h;
        }
        QVERIFY(relativeErrorOf(withFast) < 1.05 * relativeErrorOf(reports));
    }

    void aNewLevelSetsOffNoSwings()
    {
        Reports reports = cycles(15, 5);
        for (WeatherReport& report : reports | std::views::drop(3000)) {
            report.value += 1000;
        }
        for (const Forecast& one : forecastsOf(reports) | std::views::drop(3000)) {
            QVERIFY(std::abs(one.value - 1015) < 10);
        }
    }

    void reportsWithinACellAreCoveredToo()
    {
        std::mt19937 random(1);
        std::normal_distribution<double> noise;
        const Reports reports =
            series(20, 600, [&](StationId, int day) { return (day % 7 < 2 ? 70 : 100) + noise(random); }, 24h);
        const ForecastScore score = scoreOf(reports, forecastsOf(reports, 30 * 24h), reports.size() / 4, 30 * 24h);
        QVERIFY2(score.coverage() > 0.85 && score.coverage() < 0.95, qPrintable(QString::number(score.coverage())));
    }

    void timesMayRepeatLeapOrGoBack()
    {
        std::mt19937 random(5);
        for (const Duration horizon : std::initializer_list<Duration>{1us, 1h, 6h, 14 * 24h, 3650 * 24h}) {
            for (const Time start : {Time::min() + 1h, Time() - 1000h, Time::max() - 2000 * 24h}) {
                Reports reports;
                for (Time time = start; reports.size() < 1500;) {
                    time = random() % 50 == 0
                               ? start
                               : time + (random() % 100 == 0 ? 500h : static_cast<int>(random() % 3) * 1h);
                    reports.push_back({static_cast<StationId>(random() % 2), time, static_cast<double>(random() % 9),
                                       Location{1, -179}});
                }
                for (const Forecast& one : forecastsOf(reports, horizon)) {
                    QVERIFY(std::isnan(one.value) ||
                            (one.lower <= one.value && one.value <= one.upper && one.upper < 1e4));
                }
            }
        }
    }

    void aSteadyStationIsForecastExactly()
    {
        const Forecast last = forecastsOf(series(3, 50, [](StationId, int) { return 1234567.89; })).back();
        QCOMPARE(textsOf({last}).front(), "1234567.89 1234567.89 1234567.89");
    }

    void aCountIsNotForecastBelowZero()
    {
        Reports reports = cycles(0, 100);
        const auto lowest = [&reports] {
            return std::ranges::min(forecastsOf(reports) | std::views::drop(1000), {}, &Forecast::lower).lower;
        };
        QVERIFY(lowest() < -100);
        for (WeatherReport& report : reports) {
            report.value = std::max(0.0, std::round(report.value));
        }
        QCOMPARE(lowest(), 0);
    }

    void itChoosesAHorizonAndMayGiveUpOnALargeOrFastFleet()
    {
        const auto observerOf = [](StationId stations, int rounds, Duration gap, bool mayGiveUp) {
            StationObserver observer;
            observer.setMayGiveUp(mayGiveUp);
            for (const WeatherReport& one : series(stations, rounds, [](StationId, int) { return 1.0; }, gap)) {
                Observation seen;
                observer.observe({one.station, one.time, one.value}, seen);
            }
            return observer;
        };
        QCOMPARE(observerOf(5000, 6, 10min, true).horizon(), Duration(1h));
        QVERIFY(observerOf(5001, 6, 10min, true).hasGivenUp());
        QVERIFY(!observerOf(5001, 6, 10min, false).hasGivenUp());
        QVERIFY(!observerOf(100, 1000, 2ms, true).hasGivenUp());
        QVERIFY(observerOf(100, 1000, 1ms, true).hasGivenUp());
    }

    void renumberingChangesNothingForAStationThatGetsItsPositionLate()
    {
        for (int start = 10; start < 26; start += 4) {
            // The last station joins late and without a position, and some of its later neighbours fall silent.
            Reports reports = MadeUpWeather{.stations = 12, .hours = 160}.reports();
            std::erase_if(reports, [start](const WeatherReport& one) {
                return one.station == 11 ? one.time < MadeUpWeather::timeAt(start)
                                         : one.station < 4 && one.time > MadeUpWeather::timeAt(54);
            });
            for (WeatherReport& one : reports) {
                one.location = one.station == 11 && one.time < MadeUpWeather::timeAt(70) ? std::nullopt : one.location;
            }
            const auto rest =
                std::ranges::lower_bound(reports, MadeUpWeather::timeAt(start + 9), {}, &WeatherReport::time);
            Forecaster first(6h);
            forecastsOf({reports.begin(), rest}, first);
            Forecaster second = first;
            std::vector<StationId> same(12);
            std::iota(same.begin(), same.end(), 0);
            second.model.renumber(same);
            QCOMPARE(textsOf(forecastsOf({rest, reports.end()}, second)),
                     textsOf(forecastsOf({rest, reports.end()}, first)));
        }
    }

    void savingAndRenumberingChangeNothing()
    {
        Reports reports = MadeUpWeather{.stations = 30, .hours = 120}.reports();
        const Time half = MadeUpWeather::timeAt(60);
        std::erase_if(reports, [half](const WeatherReport& one) { return one.station == 4 && one.time >= half; });
        const auto rest = std::ranges::lower_bound(reports, half, {}, &WeatherReport::time);
        Forecaster first(6h);
        forecastsOf({reports.begin(), rest}, first);
        first.observer.forget(4);
        first.model.forget(4);

        Forecaster second(6h);
        readState(writeState([&](auto& archive) { archive(first.observer, first.model); }), 0,
                  [&](auto& archive) { archive(second.observer, second.model); });
        std::vector<StationId> old(30);
        std::iota(old.begin(), old.end(), 0);
        std::erase(old, 4);
        second.observer.renumber(old);
        second.model.renumber(old);
        const Forecasts expected = forecastsOf({rest, reports.end()}, first);
        std::for_each(rest, reports.end(), [](WeatherReport& one) { one.station -= one.station > 4 ? 1 : 0; });
        QVERIFY(!std::isnan(expected.front().value));
        QCOMPARE(textsOf(forecastsOf({rest, reports.end()}, second)), textsOf(expected));
    }
};

QTEST_GUILESS_MAIN(StationForecastTest)
#include "station_forecast_test.moc"
