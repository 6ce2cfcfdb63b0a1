#pragma once

#include "engine/core/readings.h"

#include <cstddef>
#include <cstdint>
#include <memory>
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

inline std::size_t readingsIn(std::span<const UpdateHeader> updates)
{
    std::size_t readings = 0;
    for (const UpdateHeader& update : updates) {
        readings += update.count;
    }
    return readings;
}

/// A station's sliding window after one update. It lies on a tape that is only ever appended to, so it is never copied.
struct WindowView {
    /// Keeps the readings in place.
    std::shared_ptr<const void> tape;
    /// Oldest first, finite, and without -0.
    Readings readings;
    /// No two views have the same number, and none has 0.
    std::uint64_t number = 0;
    /// The number of the view that this one has slid on from, or 0.
    std::uint64_t follows = 0;
    /// Since that view, it has gained so many readings at its end, and lost so many that lie just before its start.
    std::uint32_t addedCount = 0;
    std::uint32_t droppedCount = 0;
    /// How many of the update's values were missing.
    std::uint32_t missing = 0;
    double low = 0;
    double high = 0;
    double mean = 0;
    /// The reading of rank size / 2.
    double median = 0;

    Readings added() const { return readings.subspan(readings.size() - addedCount, addedCount); }
    Readings dropped() const { return previous().subspan(0, droppedCount); }
    /// The readings of the view that it follows.
    Readings previous() const
    {
        return {readings.bytes().data() - droppedCount * bytesPerReading(readings.width()),
                readings.size() - addedCount + droppedCount, readings.width()};
    }
};

/// In a batch that has windows, an offset from this one on stands for a place among those.
inline constexpr std::uint32_t firstWindowOffset = 1U << 31;

/// Updates in the order they apply. Their readings are finite and unsorted, and lie in that same order without
/// overlap; gaps are allowed. The offset of an empty update means nothing.
struct Batch {
    std::span<const UpdateHeader> updates;
    Readings readings;
    /// Null unless the source has sliding windows. A window may be narrower than `readings`, but not wider.
    const WindowView* windows = nullptr;

    /// Null if the update's readings lie in `readings`.
    const WindowView* windowOf(const UpdateHeader& update) const
    {
        const bool isWindow = windows != nullptr && update.offset >= firstWindowOffset && update.count > 0;
        return isWindow ? windows + (update.offset - firstWindowOffset) : nullptr;
    }

    Batch subrange(std::size_t first, std::size_t count) const
    {
        return {updates.subspan(first, count), readings, windows};
    }

    Readings readingsOf(const UpdateHeader& update) const
    {
        if (const WindowView* const window = windowOf(update)) [[unlikely]] {
            return window->readings;
        }
        return readings.subspan(update.count == 0 ? 0 : update.offset, update.count);
    }
};

} // namespace tidemark
