#pragma once

#include "engine/core/quantiles.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/entry_key.h"

namespace tidemark {

/// The most readings that a lone update may have.
inline constexpr std::uint32_t maxLoneReadings = 1024;

/// Room for the keys of one rank slice.
inline constexpr std::uint32_t sliceTiles = 20;
inline constexpr std::uint32_t sliceCapacity = sliceTiles * tileSize;

/// Consecutive keys of the index: all of them, or one rank slice. No key before it is above `low`, and none after it
/// is below `high`. New keys from `low` up to, not including, `high` go into it.
struct Stretch {
    EntryKey low = 0;
    EntryKey high = endKey;
    std::uint32_t size = 0;
    /// How many keys of the index come before the stretch, and how many of those equal `low`.
    std::uint32_t before = 0;
    std::uint32_t tiedBefore = 0;
};

/// A kernel's answers, in pinned host memory. The host sets each word to `awaited` and spins until it changes, so no
/// separate flag is needed.
struct alignas(64) LoneReport {
    static constexpr std::uint64_t awaited = ~std::uint64_t{0};

    /// For each quantile: the key's value in the upper half, and its position in the stretch in the lower half.
    std::uint64_t answers[maxQuantiles];
    std::uint64_t sliceSizes[maxQuantiles];
};

/// The memory that lone updates work on.
struct LoneArrays {
    /// The index, or one slice for each quantile, sliceCapacity apart.
    EntryKey* keysIn = nullptr;
    EntryKey* keysOut = nullptr;
    /// Null if the keys are the whole index.
    Stretch* slicesIn = nullptr;
    Stretch* slicesOut = nullptr;
    float* slots = nullptr;
    LoneReport* report = nullptr;
    Quantiles quantiles;

    constexpr std::uint32_t stretches() const { return slicesIn != nullptr ? quantiles.size() : 1; }
    /// The number of blocks that each stretch needs while the index holds at most `held` readings.
    constexpr std::uint32_t tiles(std::uint32_t held) const
    {
        return slicesIn != nullptr ? sliceTiles : piecesFor(held, tileSize);
    }
};

struct LoneUpdate {
    std::uint32_t count;
    StationId station;
    std::uint32_t heldAfter;
    std::uint32_t oldCount;
    /// The offsets of the station's old slot and its new one. The two do not overlap.
    std::uint32_t oldSlot;
    std::uint32_t newSlot;

    constexpr std::uint32_t heldBefore() const { return heldAfter + oldCount - count; }
};

} // namespace tidemark
