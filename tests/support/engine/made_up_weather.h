#pragma once

#include "engine/core/batch.h"
#include "engine/core/series/location.h"
#include "engine/core/time.h"

#include <cmath>
#include <random>
#include <vector>

namespace tidemark::test {

struct WeatherReport {
    StationId station = 0;
    Time time;
    double value = 0;
    std::optional<Location> location;
};

/// Stations that report a pressure every hour. Its waves travel east at a degree in two hours.
struct MadeUpWeather {
    StationId stations = 100;
    int hours = 240;
    /// The stations lie in 8 degrees of latitude and 16 of longitude around this one.
    double longitude = 0;
    unsigned seed = 1;

    static Time timeAt(int hour) { return Time(std::chrono::hours(480'000 + hour)); }

    std::vector<WeatherReport> reports() const
    {
        std::mt19937 random(seed);
        const auto between = [&random](double low, double high) {
            return std::uniform_real_distribution(low, high)(random);
        };
        std::normal_distribution<double> noise;
        // What passes the western edge at each hour. It has no period, so only the stations upstream can know it.
        std::vector<double> upstream = {0};
        for (double trend = 0; std::ssize(upstream) < hours + 40;) {
            trend = 0.8 * trend + 0.25 * noise(random) - 0.004 * upstream.back();
            upstream.push_back(upstream.back() + trend);
        }
        std::vector<std::pair<double, double>> places(stations);
        for (auto& [north, east] : places) {
            north = between(-4, 4);
            east = between(-8, 8);
        }
        std::vector<WeatherReport> all;
        for (int hour = 0; hour < hours; ++hour) {
            for (StationId id = 0; id < stations; ++id) {
                const auto [north, east] = places[id];
                const double at = hour + 2 * (8 - east);
                const auto before = static_cast<std::size_t>(at);
                const double wave = std::lerp(upstream[before], upstream[before + 1], at - std::floor(at));
                const double value = std::round(10 * (1010 + wave + 0.2 * north + 0.1 * noise(random))) / 10;
                all.push_back({id, timeAt(hour), value, Location::of(north + 20, longitude + east)});
            }
        }
        return all;
    }
};

} // namespace tidemark::test
