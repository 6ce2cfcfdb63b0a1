#pragma once

#include "engine/index/entry_key.h"

#include <algorithm>
#include <cstdint>

namespace tidemark {

inline constexpr std::uint32_t maxPassUpdates = 2048;
/// The longest range of a batch's readings that one pass covers, including the gaps between updates.
/// The GPU goes beyond it in a large index.
inline constexpr std::uint32_t maxPassReadings = 2 * maxUpdateReadings;
/// The death of readings whose station has no update in the pass. PassPlan explains births and deaths.
inline constexpr std::uint16_t neverDies = 0xffff;

static_assert(maxPassUpdates <= tagMask);

/// How many readings a pass or a fold takes on the GPU. Each walks the whole index, so in a large one it has to bring
/// more to be worth that, and its buffers are still smaller than the index's own.
constexpr std::uint32_t passReadingsFor(std::uint32_t held)
{
    return std::clamp(held / 4, maxPassReadings, 8 * maxPassReadings);
}

} // namespace tidemark
