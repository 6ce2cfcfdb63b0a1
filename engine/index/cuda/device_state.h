#pragma once

#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/slot_arena.h"
#include "engine/index/entry_key.h"

#include <vector>

namespace tidemark {

/// Where a station's readings lie among the slots.
struct Slot {
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
};

/// What the lone-update path and the batch pass share. All work on the keys is ordered by `stream`.
struct DeviceState {
    DeviceShare share;
    Stream stream = share.openStream();
    /// The index. While rank windows are cut it may lag behind the slots.
    DeviceArray<EntryKey> keys = {};
    /// Where the next version of the index, or a pass's merged array, is written.
    DeviceArray<EntryKey> spare = {};
    /// Each station's readings once more, together, so that a lone update can tell where its old ones lie.
    DeviceArray<float> slots = {};
    SlotArena arena = {};
    std::vector<Slot> slotOfStation = {};
};

} // namespace tidemark
