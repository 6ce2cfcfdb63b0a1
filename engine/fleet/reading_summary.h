#pragma once

#include "engine/core/step.h"

#include <cstdint>
#include <limits>
#include <span>

namespace tidemark {

struct CleanReadings {
    std::uint32_t count = 0;
    ReadingSummary summary;
};

/// Moves the finite readings to the front, turns -0 into 0, and sums them up while they are in the cache.
CleanReadings cleanReadings(std::span<float> readings);
/// The same, and if asked the median too: a source's thread has more time to spare for it than the engine's.
CleanReadings cleanReadings(std::span<float> readings, bool withMedian);

} // namespace tidemark
