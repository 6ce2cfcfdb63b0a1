#pragma once

#include "engine/core/quantiles.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/entry_key.h"

namespace tidemark {

/// The most readings that travel with a lone update.
inline constexpr std::uint32_t maxLoneReadings = 1024;

/// Room for the keys of one rank window.
inline constexpr std::uint32_t windowTiles = 20;
inline constexpr std::uint32_t windowCapacity = windowTiles * tileSize;

/// Consecutive keys of the index: all of them, or one rank window. No key before it is above `low`, and none after it
/// is below `high`. New keys from `low` up to, not including, `high` go into it.
struct Stretch {
    EntryKey low = 0;
    EntryKey high = endKey;
    std::uint32_t size = 0;
    /// The keys before it, and how many of those equal `low`.
    std::uint32_t before = 0;
    std::uint32_t tiedBefore = 0;
};

/// What a kernel tells the host, in pinned memory. The one store that delivers a word also says that it is there.
struct alignas(64) LoneReport {
    static constexpr std::uint64_t awaited = ~std::uint64_t{0};

    /// By quantile: a key's value in the upper half, and its position in the stretch in the lower.
    std::uint64_t answers[maxQuantiles];
    std::uint64_t windowSizes[maxQuantiles];
};

/// The memory that lone updates work on.
struct LoneArrays {
    /// The index, or one window for each quantile, windowCapacity apart.
    EntryKey* keysIn = nullptr;
    EntryKey* keysOut = nullptr;
    /// Null if the keys are the whole index.
    Stretch* windowsIn = nullptr;
    Stretch* windowsOut = nullptr;
    float* slots = nullptr;
    LoneReport* report = nullptr;
    Quantiles quantiles;

    constexpr std::uint32_t stretches() const { return windowsIn != nullptr ? quantiles.size() : 1; }
    /// The blocks that each stretch needs while the index holds no more than this.
    constexpr std::uint32_t tiles(std::uint32_t held) const
    {
        return windowsIn != nullptr ? windowTiles : piecesFor(held, tileSize);
    }
};

struct LoneUpdate {
    std::uint32_t count;
    StationId station;
    std::uint32_t heldAfter;
    std::uint32_t oldCount;
    /// Where the station's old readings lie among the slots, and where its new ones go. These do not overlap.
    std::uint32_t oldSlot;
    std::uint32_t newSlot;

    constexpr std::uint32_t heldBefore() const { return heldAfter + oldCount - count; }
};

} // namespace tidemark
