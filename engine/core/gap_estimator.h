#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tidemark {

/// The usual time between a station's updates.
struct GapEstimator {
    /// The mean gap; 0 until there has been one.
    double seconds = 0;
    std::uint64_t count = 0;

    /// The mean covers all gaps until there are `lookback` of them. From then on each new gap has a weight of
    /// 1 / lookback, so older ones fade.
    void add(double gapSeconds, double lookback = HUGE_VAL)
    {
        seconds += (gapSeconds - seconds) / std::min(static_cast<double>(++count), lookback);
    }

    bool operator==(const GapEstimator&) const = default;
};

} // namespace tidemark
