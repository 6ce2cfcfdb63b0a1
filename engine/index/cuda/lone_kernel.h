#pragma once

#include "entry_key.h"
#include "quantiles.h"

#include <cuda_runtime_api.h>

#include <span>

namespace tidemark {

/// The most readings that travel as kernel arguments.
inline constexpr std::uint32_t maxLoneReadings = 1024;

/// The key at a quantile's rank. The one store that delivers it also tells the host that it is there.
using Answer = EntryKey;
inline constexpr Answer noAnswer = endKey;

struct LoneUpdate {
    const EntryKey* keysIn = nullptr;
    EntryKey* keysOut = nullptr;
    const float* oldReadings = nullptr;
    /// Receives the new readings. It does not overlap the old ones.
    float* newSlot = nullptr;
    /// In pinned host memory.
    Answer* answers = nullptr;
    StationId station = 0;
    std::uint32_t held = 0;
    std::uint32_t oldCount = 0;
    /// 0 if the update leaves the index empty.
    std::uint32_t rankCount = 0;
    std::uint32_t ranks[maxQuantiles] = {};
};

/// Writes the whole updated index to `keysOut` in one launch. The answers are stored before that is complete.
void launchLoneUpdate(const LoneUpdate& update, std::span<const float> readings, cudaStream_t stream);

} // namespace tidemark
