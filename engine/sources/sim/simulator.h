#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

struct SimParameters {
    /// "uniform" or "ocean".
    std::string model;
    std::uint32_t stations = 0;
    /// The upper bound of an update's length.
    std::uint32_t readings = 0;
    /// From one update of a station to its next.
    Duration period{};
    /// Of each variable. If this is empty, the simulation goes on for ever.
    std::optional<std::uint64_t> updates;
    std::uint64_t seed = 1;
    /// What "uniform" has for --variables and --group to choose.
    std::uint32_t variables = 1;
    std::uint32_t groups = 0;

    /// Reads "sim:MODEL?name=value&..."; what is left out has the model's default. Throws UsageError.
    static SimParameters parse(std::string_view url);
    /// The shortest URL that parses to this.
    std::string url() const;
};

/// Every simulation starts here, so that its seed fixes its times.
inline constexpr Time simStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
/// A simulation ends after this long, which keeps its times in range.
inline constexpr Duration longestSim = std::chrono::years(100);

/// SplitMix64. The standard library's distributions differ between implementations, so they are not used.
class SimRandom {
public:
    explicit SimRandom(std::uint64_t seed) : m_state(seed) {}

    std::uint64_t bits()
    {
        std::uint64_t mixed = m_state += 0x9e3779b97f4a7c15ULL;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
        return mixed ^ mixed >> 31;
    }

    std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>((bits() >> 32) * limit >> 32); }
    double between(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }
    /// Bell-shaped, with a standard deviation of 1.
    double noise() { return between(-1, 1) + between(-1, 1) + between(-1, 1); }

private:
    std::uint64_t m_state;
};

// Both throw UsageError for a variable or a group's column that they lack.

/// Stations take turns at even intervals. An update has fewer than `readings` readings, uniform in 0 to 100.
std::unique_ptr<UpdateStream> createUniformSim(const SimParameters& parameters, const ColumnChoice& choice = {});
/// Buoys with a string of up to `readings` thermometers each, and instruments for the weather.
std::unique_ptr<UpdateStream> createOceanSim(const SimParameters& parameters, const ColumnChoice& choice = {});

} // namespace tidemark
