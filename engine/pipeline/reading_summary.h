#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace tidemark {

/// An update's readings as a plot shows them. All NaN for an empty update.
struct ReadingSummary {
    float low = 0;
    float high = 0;
    float mean = 0;
    /// NaN also if it has not been worked out.
    float median = std::numeric_limits<float>::quiet_NaN();
};

struct CleanReadings {
    std::uint32_t count = 0;
    ReadingSummary summary;
};

/// Moves the finite readings to the front, turns -0 into 0, and sums them up while they are in the cache.
CleanReadings cleanReadings(std::span<float> readings);
/// The same, and if asked the median too: a source's thread has more time to spare for it than the engine's.
CleanReadings cleanReadings(std::span<float> readings, bool withMedian);

} // namespace tidemark
