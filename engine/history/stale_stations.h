#pragma once

#include "engine/fleet/fleet.h"

#include <cmath>

namespace tidemark {

/// A station that holds readings is stale once it has been silent for ten times its usual gap.
constexpr bool isStale(double ageSeconds, double usualGapSeconds)
{
    return ageSeconds > 10 * usualGapSeconds;
}

struct StaleStations {
    std::uint32_t count = 0;
    /// The median of the stations' mean gaps, in seconds. It is infinite if none has had a gap.
    double medianGap = HUGE_VAL;

    /// The station's mean gap or, if it has had none yet, the median of the others'.
    double usualGapOf(const StationState& station) const
    {
        return station.gaps.count > 0 ? station.gaps.seconds : medianGap;
    }
};

/// Counts as of `sinceClock` after the data's clock. Call it only between batches.
StaleStations countStale(const Fleet& fleet, Duration sinceClock = {});

} // namespace tidemark
