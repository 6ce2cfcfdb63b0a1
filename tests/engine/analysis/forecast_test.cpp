#include "engine/analysis/forecast/forecaster.h"

#include <QTest>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

std::vector<float> noise(std::size_t length, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<float> values(length);
    std::ranges::generate(values, [&] { return std::normal_distribution<float>()(random); });
    return values;
}

/// With a period of 24 values.
std::vector<float> noisyWave(std::size_t length)
{
    std::vector<float> values = noise(length, 1);
    for (std::size_t i = 0; i < length; ++i) {
        values[i] = 15 + 0.3F * values[i] + 4 * std::sin(std::numbers::pi_v<float> * static_cast<float>(i % 24) / 12);
    }
    return values;
}

/// Scores the forecasts of the series' last three quarters, without using the forecaster's own score.
ForecastScore scoreOf(const std::vector<float>& series, Duration gap, std::size_t ahead = 6)
{
    Forecaster forecaster(gap * ahead);
    ForecastScore score;
    for (std::size_t i = 0; i + ahead < series.size(); ++i) {
        const Forecast forecast = forecaster.next(Time(gap * i), widened(series[i]), 0);
        if (const double outcome = widened(series[i + ahead]); i >= series.size() / 4) {
            ++score.forecasts;
            score.covered += forecast.lower <= outcome && outcome <= forecast.upper ? 1 : 0;
            score.error += std::abs(outcome - forecast.value);
            score.errorOfPersistence += std::abs(outcome - widened(series[i]));
        }
    }
    return score;
}

} // namespace

class ForecastTest : public QObject {
    Q_OBJECT

private slots:
    void aRandomWalkIsLeftAlone()
    {
        for (unsigned seed = 1; seed <= 20; ++seed) {
            std::vector<float> walk = noise(seed <= 10 ? 720 : 4000, seed);
            std::partial_sum(walk.begin(), walk.end(), walk.begin());
            const ForecastScore score = scoreOf(walk, 1h);
            const QByteArray said = ForecastStatus{6h, score}.describe().c_str();
            QVERIFY2(std::abs(*score.relativeError() - 1) <= 0.02, said);
            QVERIFY2(std::abs(score.coverage() - 0.9) <= 0.03, said);
        }
    }

    void aWaveIsLearntAtAnyPace()
    {
        for (const Duration gap : std::initializer_list<Duration>{1ms, 1s, 1h, 24h}) {
            const ForecastScore score = scoreOf(noisyWave(2000), gap);
            const QByteArray said = ForecastStatus{gap * 6, score}.describe().c_str();
            QVERIFY2(*score.relativeError() < 0.2, said);
            QVERIFY2(std::abs(score.coverage() - 0.9) <= 0.03, said);
        }
    }

    /// With these horizons, most values come in the middle of a cell.
    void everyForecastIsAsGoodAsTheScoreSays()
    {
        for (const std::size_t hours : {8U, 10U, 12U, 24U, 48U}) {
            const ForecastScore score = scoreOf(noisyWave(3000), 1h, hours);
            const QByteArray said = ForecastStatus{1h * hours, score}.describe().c_str();
            QVERIFY2(*score.relativeError() < (hours % 24 == 0 ? 0.9 : 0.2), said);
            QVERIFY2(std::abs(score.coverage() - 0.9) <= 0.03, said);
        }
    }

    void oneWildValueIsSoonForgotten()
    {
        std::vector<float> series = noisyWave(2000);
        series[200] = 3e38F;
        QVERIFY(*scoreOf(series, 1h).relativeError() < 0.25);
    }

    void aSmallWaveOnALargeNumberIsForecastAsWell()
    {
        const std::vector<float> wave = noisyWave(1000);
        Forecaster plain(6h);
        Forecaster large(6h);
        for (std::size_t i = 0; i < wave.size(); ++i) {
            const Forecast small = plain.next(Time(1h * i), widened(wave[i]), 0);
            const Forecast shifted = large.next(Time(1h * i), 1e9 + widened(wave[i]), 0);
            QVERIFY(fitsFloat(small.value) && fitsFloat(small.lower) && fitsFloat(small.upper));
            QVERIFY(i < 500 || std::abs(shifted.value - 1e9 - small.value) < 0.05);
        }
        QVERIFY(std::isnan(large.next(Time(1000h), 1e300, 0).value));
        QVERIFY(std::abs(large.next(Time(1001h), 1e9 + 15, 0).value - 1e9) < 30);
    }

    void itIsEmptyWhileItWarmsUpAndWhileNothingIsHeld()
    {
        Forecaster forecaster(6h);
        for (int hour = 0; hour < 48; ++hour) {
            const Forecast forecast = forecaster.next(Time(hour * 1h), 2.5, 0);
            QVERIFY(hour > 12 || std::isnan(forecast.value));
            QVERIFY(hour < 30 || (forecast.value == 2.5 && forecast.lower == 2.5 && forecast.upper == 2.5));
        }
        QVERIFY(std::isnan(forecaster.next(Time(48h), NAN, 0).upper));
        QVERIFY(forecaster.status().describe().starts_with("nothing has changed"));
    }

    void aLeapOfTheClockIsSurvived()
    {
        Forecaster forecaster(6us);
        const std::vector<float> series = noisyWave(400);
        for (const Time start : {Time(-200 * 8760h), Time(), Time(200 * 8760h)}) {
            Forecast forecast;
            for (std::size_t i = 0; i < series.size(); ++i) {
                forecast = forecaster.next(start + Duration(1us * i), series[i], 0);
            }
            QVERIFY(forecast.lower > 0 && forecast.lower < forecast.upper && forecast.upper < 30);
        }
    }

    void itsOwnScoreIsThatOfTheForecastsItGave()
    {
        const std::vector<float> series = noisyWave(500);
        Forecaster forecaster(6h);
        constexpr std::size_t ahead = 6;
        ForecastScore expected;
        for (std::size_t i = 0; i < series.size(); ++i) {
            // The last value's tick is still open, so it settles nothing.
            if (const Forecast forecast = forecaster.next(Time(1h * i), series[i], 0);
                !std::isnan(forecast.value) && i + ahead + 1 < series.size()) {
                ++expected.forecasts;
                expected.error += std::abs(static_cast<double>(series[i + ahead]) - forecast.value);
            }
        }
        QCOMPARE(forecaster.status().score.forecasts, expected.forecasts);
        QCOMPARE(forecaster.status().score.error, expected.error);
    }

    void theHorizonSuitsThePace()
    {
        for (const auto& [gap, horizon] :
             std::initializer_list<std::pair<Duration, Duration>>{{3ms, 1s}, {10min, 1h}, {1h, 6h}, {4h, 12h}}) {
            Forecaster forecaster(std::nullopt);
            for (std::uint32_t i = 0; i < 1000; ++i) {
                forecaster.next(Time(gap * i / 100), 1, i % 100);
            }
            QCOMPARE(*forecaster.status().horizon, horizon);
        }
    }
};

QTEST_APPLESS_MAIN(ForecastTest)
#include "forecast_test.moc"
