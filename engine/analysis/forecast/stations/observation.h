#pragma once

#include "engine/analysis/forecast/stations/regular_grid.h"
#include "engine/analysis/forecast/stations/station_features.h"
#include "engine/core/batch.h"
#include "engine/core/series/location.h"

namespace tidemark {

/// The golden ratio's fraction, in 32 bits. Its multiples spread evenly, and have no short period.
inline constexpr std::uint32_t goldenStep = 0x9E3779B9U;

struct StationReport {
    StationId station = 0;
    Time time;
    double value = 0;
    std::optional<Location> location = std::nullopt;
};

/// A station's value at one time.
struct StationValue {
    Time time = Time::min();
    double reported = 0;
    /// The same in a series from which wild leaps have been taken out. The models learn from this one.
    double steadied = 0;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(time, reported, steadied);
    }
};

/// What a station's own past says of a report.
struct Observation {
    /// Zero while none has been chosen, and after giving up.
    Duration horizon{};
    /// If it is false, there is to be no forecast, and the rest is not set.
    bool isUsable = false;
    /// A station whose clock is behind has the use of the pooled model, but no part in what the others learn.
    bool isCurrent = false;
    /// Whether values between the two reports can be interpolated.
    bool isBridged = false;
    bool knowsScale = false;
    /// Whether this is the report of its cell whose forecast is to be learnt from and scored.
    bool isChosen = false;
    /// See AgreedClock.
    Time clock;
    /// The time of `before` is Time::min() if the station starts, or starts over, with this report.
    StationValue before;
    StationValue now;
    /// See StationCourse::scale(). Unless it is above 0, the features are not set.
    double scale = 0;
    /// The inputs that need no other station and no earlier forecast.
    StationFeatures features;
};

} // namespace tidemark
