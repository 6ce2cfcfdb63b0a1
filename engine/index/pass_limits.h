#pragma once

#include "engine/index/entry_key.h"

#include <cstdint>

namespace tidemark {

inline constexpr std::uint32_t maxPassUpdates = 2048;
/// The longest range of a batch's readings that one pass covers, including the gaps between updates.
/// The GPU goes beyond it in a large index.
inline constexpr std::uint32_t maxPassReadings = 2 * maxUpdateReadings;
/// The death of readings whose station has no update in the pass. PassPlan explains births and deaths.
inline constexpr std::uint16_t neverDies = 0xffff;

static_assert(maxPassUpdates <= tagMask);

} // namespace tidemark
