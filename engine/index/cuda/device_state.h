#pragma once

#include "cuda_handles.h"
#include "entry_key.h"
#include "slot_arena.h"

#include <vector>

namespace tidemark {

/// What the lone-update path and the batch pass share. All work on it is ordered by `stream`.
struct DeviceState {
    Footprint footprint;
    Stream stream = createStream();
    /// The index.
    DeviceArray<EntryKey> keys;
    /// Where the next version of the index, or a pass's merged array, is written.
    DeviceArray<EntryKey> spare;
    /// Each station's readings once more, together, so that a lone update can tell where its old ones lie.
    DeviceArray<float> slots;
    SlotArena arena;
    std::vector<std::uint32_t> slotOfStation;
};

} // namespace tidemark
