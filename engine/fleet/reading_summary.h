#pragma once

#include "engine/core/step.h"

#include <cstdint>
#include <span>

namespace tidemark {

struct CleanReadings {
    std::uint32_t count = 0;
    ReadingSummary summary;
};

/// Moves the finite readings to the front, turns -0 into 0, and summarises them while they are in the cache.
CleanReadings cleanReadings(std::span<float> readings);
/// Can also find the median, for which a source's thread has more time to spare than the engine's.
CleanReadings cleanReadings(std::span<float> readings, bool withMedian);

} // namespace tidemark
