#pragma once

#include "engine/core/quantiles.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/entry_key.h"

namespace tidemark {

/// The most readings that a lone update may have, or replace.
inline constexpr std::uint32_t maxLongReadings = 32'768;

/// The tiles of one rank slice. Large slices are for long updates, which move the ranks further.
inline constexpr std::uint32_t smallSliceTiles = 20;
inline constexpr std::uint32_t largeSliceTiles = 80;
/// Slices of either size lie this many keys apart.
inline constexpr std::uint32_t sliceCapacity = largeSliceTiles * tileSize;

/// Consecutive keys of the index: all of them, or one rank slice. No key before it is above `low`, and none after it
/// is below `high`. New keys from `low` up to, not including, `high` go into it.
template <class Key>
struct Stretch {
    Key low = 0;
    Key high = endKeyOf<Key>;
    std::uint32_t size = 0;
    /// How many keys of the index come before the stretch, and how many of those equal `low`.
    std::uint32_t before = 0;
    std::uint32_t tiedBefore = 0;
};

/// A kernel's answers, in pinned host memory. The host sets each word to `awaited` and spins until it changes, so no
/// separate flag is needed.
template <class Key>
struct alignas(64) LoneReport {
    static constexpr std::uint64_t awaited = ~std::uint64_t{0};
    /// A narrow value leaves room in its word for the position, which saves a trip over the bus.
    static constexpr bool positionsApart = std::is_same_v<Key, WideKey>;

    static constexpr std::uint64_t answerOf(Key key, std::uint32_t position)
    {
        return positionsApart ? valueKeyOf(key) : std::uint64_t{valueKeyOf(key)} << 32 | position;
    }
    NumberOf<Key> value(std::size_t quantile) const
    {
        return valueOf(keyOf<Key>(static_cast<ValueKeyOf<Key>>(answers[quantile] >> (positionsApart ? 0 : 32)), 0));
    }
    /// The place of the quantile's rank in its slice.
    std::uint32_t position(std::size_t quantile) const
    {
        return static_cast<std::uint32_t>(positionsApart ? positions[quantile] : answers[quantile]);
    }

    std::uint64_t answers[maxQuantiles];
    /// These two are written only for slices.
    std::uint64_t sliceSizes[maxQuantiles];
    std::uint64_t positions[maxQuantiles];
};

/// The memory that lone updates work on.
template <class Key>
struct LoneArrays {
    /// The index, or one slice for each quantile, sliceCapacity apart.
    Key* keysIn = nullptr;
    Key* keysOut = nullptr;
    /// Null if the keys are the whole index.
    Stretch<Key>* slicesIn = nullptr;
    Stretch<Key>* slicesOut = nullptr;
    NumberOf<Key>* slots = nullptr;
    LoneReport<Key>* report = nullptr;
    Quantiles quantiles;
    std::uint32_t sliceTiles = 0;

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
