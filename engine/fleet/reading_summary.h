#pragma once

#include "engine/core/step.h"
#include "engine/fleet/reading_pass.h"

#include <cstdint>
#include <span>

namespace tidemark {

struct CleanReadings {
    std::uint32_t count = 0;
    ReadingSummary summary;
};

/// Moves the finite readings to the front, turns -0 into 0, and summarises them while they are in the cache.
CleanReadings cleanReadings(std::span<float> readings);
/// The same for readings that must first be copied. The room is as long as they are; a narrow one rounds them.
CleanReadings cleanReadingsInto(Readings readings, ReadingRoom room, Writes writes = Writes::Cached);

ReadingSummary summaryOf(Readings readings);

} // namespace tidemark
