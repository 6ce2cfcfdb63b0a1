#pragma once

#include "engine/core/time.h"

#include <array>
#include <cstdint>
#include <vector>

namespace tidemark {

/// The numbers are QARTOD's.
enum class Flag : std::uint8_t { Pass = 1, NotEvaluated = 2, Suspect = 3, Fail = 4, Missing = 9 };

enum class Check : std::uint8_t { GrossRange, Spike, RateOfChange, FlatLine, Moved, Outside, Silent, Neighbours };
inline constexpr std::size_t checkCount = 8;

/// The names in --check and in alerts, in the order of Check.
inline constexpr std::array<std::string_view, checkCount> checkNames = {"range", "spike",   "rate",   "flat",
                                                                        "moved", "outside", "silent", "neighbours"};

constexpr std::string_view nameOf(Check check)
{
    return checkNames[static_cast<std::size_t>(check)];
}

constexpr bool isRaised(Flag flag)
{
    return flag == Flag::Suspect || flag == Flag::Fail;
}

/// A limit that is not given is learnt from each station's own past; only the gross range cannot be.
struct CheckSettings {
    struct Range {
        double low = 0;
        double high = 0;
    };
    struct Rate {
        double amount = 0;
        Duration per{1};
    };
    template <typename T>
    struct Limits {
        T suspect;
        T fail;
    };

    std::optional<Limits<Range>> range;
    std::optional<Limits<double>> spike;
    std::optional<Rate> rate;
    std::optional<Limits<Duration>> flat;
    double flatTolerance = 0;
    /// The distance from the station's usual place, in the readings' unit.
    std::optional<double> moved;
    /// The distance from the nearer quartile of the other stations, in the readings' unit.
    std::optional<double> outside;
    std::optional<Duration> silent;
    /// The difference from the nearest stations, in the readings' unit.
    std::optional<double> neighbours;
    std::array<bool, checkCount> off = {};
    /// The limits of each check as the user wrote them, without spaces.
    std::array<std::string, checkCount> given = {};

    bool runs(Check check) const { return !off[static_cast<std::size_t>(check)]; }

    /// Reads settings such as "range=-2,40", "flat=off" and "neighbours". Throws std::invalid_argument.
    static CheckSettings parse(const std::vector<std::string>& settings);
};

} // namespace tidemark
