#pragma once

#include "engine/core/quantiles.h"
#include "engine/index/cuda/kernels/fresh_keys.h"

#include <cuda_runtime_api.h>

namespace tidemark {

inline constexpr std::uint32_t noSlot = ~0U;

/// One update of a batch pass, as the host has planned it.
struct PassUpdate {
    StationId station = 0;
    std::uint32_t count = 0;
    /// The offset of its readings among those uploaded.
    std::uint32_t offset = 0;
    /// The offset of its keys in `fresh`. For the radix sort, which looks only at values and is stable, updates are
    /// laid out by station.
    std::uint32_t freshOffset = 0;
    /// Where its readings are kept after the pass, or noSlot if a later update of the pass replaces them.
    std::uint32_t slot = noSlot;
    /// The readings held after this update, or 0 if it needs no answer.
    std::uint32_t heldAfter = 0;
    /// The readings of its station after it. That is more than `count` if it slides a window.
    std::uint32_t stationCount = 0;
    std::uint16_t death = 0;
    /// Whether the station's held readings die at it.
    bool firstOfStation = false;
};

/// A reading that a sliding window drops. Its key lies `skipped` places after the first merged key not below `first`.
template <class Key>
struct EarlyDeath {
    Key first = 0;
    std::uint32_t skipped = 0;
    std::uint32_t update = 0;
};

/// The memory of one pass. All of it is on the device, except `answers`, `medians` and the readings of a short pass.
template <class Key>
struct PassArrays {
    PassUpdate* updates = nullptr;
    std::uint32_t updateCount = 0;
    const NumberOf<Key>* readings = nullptr;
    /// A short pass has no radix sort, and keeps whole keys in their room.
    FreshKeys<Key> fresh;
    NumberOf<Key>* slots = nullptr;
    /// For each station, the update at which its held readings die. All are neverDies between passes.
    std::uint16_t* heldDeaths = nullptr;
    /// For each update, the update at which its readings die.
    std::uint16_t* freshDeaths = nullptr;
    const EarlyDeath<Key>* earlyDeaths = nullptr;
    std::uint32_t earlyDeathCount = 0;
    /// The index merged with the sorted fresh keys. It has room for whole tiles.
    Key* merged = nullptr;
    std::uint32_t mergedCount = 0;
    /// Birth and death of each merged key, padded to whole tiles.
    std::uint32_t* lives = nullptr;
    /// Indexed [tile][update] and [group][update]: how many keys of the tile or group are alive at the update.
    std::uint16_t* aliveInTile = nullptr;
    std::uint32_t* aliveInGroup = nullptr;
    /// [update][quantile], in pinned host memory.
    NumberOf<Key>* answers = nullptr;
    /// The median of each update's own readings, in pinned host memory. Null if they are not wanted.
    NumberOf<Key>* medians = nullptr;
    /// Receives the new index.
    Key* survivors = nullptr;
};

/// Turns the uploaded readings into tagged keys, and fills the slots, the tables of deaths and the medians.
template <class Key>
void launchExpand(const PassArrays<Key>& pass, std::uint32_t longestUpdate, cudaStream_t stream);
/// Finds the quantiles of every update in the merged array.
template <class Key>
void launchAnswer(const PassArrays<Key>& pass, const Quantiles& quantiles, cudaStream_t stream);
/// Writes the keys that are alive at the last update, without their tags. Call it after launchAnswer.
template <class Key>
void launchKeepSurvivors(const PassArrays<Key>& pass, cudaStream_t stream);

} // namespace tidemark
