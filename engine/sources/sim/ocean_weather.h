#pragma once

#include <cstdint>

namespace tidemark {

/// The weather of sim:ocean. A low with a cold front sets out from the west every two to four days. Each function
/// depends only on the seed, the hour and the longitude, and gives what the stormiest region has.
class OceanWeather {
public:
    explicit OceanWeather(std::uint64_t seed) : m_seed(seed) {}

    /// In degrees. The water cools within hours of a front, and recovers in days.
    double cooling(double hour, double longitude) const;
    /// In degrees. The air is mild ahead of a front, and cold behind it.
    double airWarming(double hour, double longitude) const;
    /// In hectopascals, from the usual pressure.
    double pressureChange(double hour, double longitude) const;
    /// In metres a second. It follows the gradient of the pressure.
    double stormWind(double hour, double longitude) const;

private:
    /// Adds up effect(age in hours, strength) of the recent fronts and the next.
    template <class Effect>
    double sumOverFronts(double hour, double longitude, Effect effect) const;

    std::uint64_t m_seed;
};

} // namespace tidemark
