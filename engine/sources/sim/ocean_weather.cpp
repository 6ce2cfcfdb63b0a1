#include "engine/sources/sim/ocean_weather.h"

#include "engine/sources/sim/simulator.h"

#include <cmath>

namespace tidemark {
namespace {

/// A low takes about twice this long to pass.
constexpr double lowHours = 14;

double bell(double age)
{
    return std::exp(-age * age / (lowHours * lowHours));
}

} // namespace

template <class Effect>
double OceanWeather::sumOverFronts(double hour, double longitude, Effect effect) const
{
    constexpr double hoursBetween = 72;
    constexpr double degreesEastPerHour = 1.2;
    const double localHour = hour - (longitude + 90) / degreesEastPerHour;
    const auto latest = static_cast<std::int64_t>(std::floor(localHour / hoursBetween));
    double total = 0;
    for (std::int64_t front = latest - 4; front <= latest + 1; ++front) {
        SimRandom random(m_seed * 1'000'003 + front);
        const double age = localHour - (static_cast<double>(front) + random.between(0.1, 0.5)) * hoursBetween;
        total += effect(age, random.between(1.5, 5));
    }
    return total;
}

double OceanWeather::cooling(double hour, double longitude) const
{
    return sumOverFronts(hour, longitude, [](double age, double strength) {
        return age > 0 ? strength * (1 - std::exp(-age / 4)) * std::exp(-age / 30) : 0;
    });
}

double OceanWeather::airWarming(double hour, double longitude) const
{
    const double ahead =
        sumOverFronts(hour, longitude, [](double age, double strength) { return 0.5 * strength * bell(age + 8); });
    return ahead - 2.2 * cooling(hour, longitude);
}

double OceanWeather::pressureChange(double hour, double longitude) const
{
    return 5 - sumOverFronts(hour, longitude, [](double age, double strength) { return 6 * strength * bell(age); });
}

double OceanWeather::stormWind(double hour, double longitude) const
{
    constexpr double windPerGradient = 10;
    const double alongTrack = pressureChange(hour, longitude + 0.5) - pressureChange(hour, longitude - 0.5);
    // A low's centre passes to one side, so there is a gradient across its track too.
    const double acrossTrack = (5 - pressureChange(hour, longitude)) / 30;
    return windPerGradient * std::hypot(alongTrack, acrossTrack);
}

} // namespace tidemark
