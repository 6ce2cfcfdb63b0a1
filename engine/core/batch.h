#pragma once

#include "engine/core/readings.h"

#include <cstddef>
#include <cstdint>
#include <span>

namespace tidemark {

/// Stations are numbered from 0, in order of first appearance.
using StationId = std::uint32_t;

inline constexpr StationId noStation = UINT32_MAX;

inline constexpr std::uint32_t maxStations = 1'000'000;
/// Past this many stations without readings, those that have been without for longest are forgotten.
inline constexpr std::size_t mostExpiredStations = 50'000;
inline constexpr std::uint32_t maxUpdateReadings = 1'048'576;
/// Positions in the index are 32 bits wide; the rest of their range is room for a pass's new readings.
inline constexpr std::uint32_t maxHeldReadings = 2'000'000'000;

/// An update as the index sees it: `count` readings from `offset` on replace all readings of `station`.
struct UpdateHeader {
    StationId station = 0;
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
};

/// Updates in the order they apply. Their readings are finite and unsorted, and lie in that same order without
/// overlap; gaps are allowed. The offset of an empty update means nothing.
struct Batch {
    std::span<const UpdateHeader> updates;
    Readings readings;

    Readings readingsOf(const UpdateHeader& update) const
    {
        return readings.subspan(update.count == 0 ? 0 : update.offset, update.count);
    }
};

} // namespace tidemark
