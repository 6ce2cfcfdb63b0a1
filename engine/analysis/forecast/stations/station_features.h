#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tidemark {

/// The inputs of the stations' forecast. Those that have the readings' unit count in the station's usual changes over a
/// horizon, so that one model suits all stations. A change is *unusual* as far as the daily cycle does not explain it.
enum class Input : std::uint8_t {
    // A station's own regression sees these first five.
    UsualChange,
    FromShortMean,
    UnusualOver2,
    FromLongMean,
    Over1,
    // Its course, over so many cells.
    Over3,
    UnusualOver6,
    Over12,
    WithinCell,
    SizeOfFromLongMean,
    LastError,
    One,
    // Its daily cycle.
    UsualNow,
    UsualOver2,
    UsualOver6,
    SmoothUsualChange,
    UsualChangeByAmplitude,
    UsualChangeByLiveliness,
    UsualChangeByShortMean,
    UsualChangeByLongMean,
    UsualNowByShortMean,
    UsualThenByLevel,
    HalfDailySine,
    HalfDailyCosine,
    // The last two days.
    OverADay,
    Yesterday,
    DayBefore,
    BeforeYesterdays,
    // What weekdays or weekends add to the daily cycle, and the week to that.
    KindOfDayNow,
    KindOfDayThen,
    WeekThen,
    WeekAroundThen,
    FromWeekLately,
    FromWeekForDays,
    FromWeekByLevel,
    // The others.
    FleetOver2,
    FleetFromShortMean,
    FleetError,
    NearOver2,
    NearLevel,
    /// Four inputs for each of four directions start here.
    Around,
};

inline constexpr std::size_t stationsOwnInputs = 5;
inline constexpr std::size_t inputsWithoutOthers = static_cast<std::size_t>(Input::FleetOver2);
inline constexpr std::size_t inputCount = static_cast<std::size_t>(Input::Around) + 16;

struct StationFeatures {
    static constexpr std::size_t phases = 6;
    static constexpr std::size_t kinds = 6;

    std::array<float, inputCount> inputs = {};
    /// The part of the station's day.
    std::uint8_t phase = 0;
    /// By the strength of its daily cycle, and whether it has a week behind it.
    std::uint8_t kind = 0;

    float operator[](Input input) const { return inputs[static_cast<std::size_t>(input)]; }
    void set(Input input, double value, std::size_t later = 0)
    {
        inputs[static_cast<std::size_t>(input) + later] = static_cast<float>(within(value, 6));
    }

    /// NaN gives the limit too.
    static double within(double value, double limit) { return std::max(-limit, std::min(limit, value)); }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(inputs, phase, kind);
    }
};

} // namespace tidemark
