#pragma once

#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/slot_arena.h"
#include "engine/index/entry_key.h"

#include <vector>

namespace tidemark {

/// The position of a station's readings in DeviceState::slots.
struct Slot {
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
    /// A pass has slid the station's window, and has left the slot unwritten.
    bool isStale = false;
};

/// What the lone-update path and the batch pass share. All work on the keys is ordered by `stream`.
template <class Key>
struct DeviceState {
    DeviceResources resources;
    Stream stream = resources.openStream();
    /// The index. While rank slices are cut it may lag behind the slots.
    DeviceArray<Key> keys = {};
    /// Where the next version of the index, or a pass's merged array, is written.
    DeviceArray<Key> spare = {};
    /// A second copy of the readings, grouped by station, from which a lone update learns its station's old keys.
    DeviceArray<NumberOf<Key>> slots = {};
    SlotArena arena = {};
    std::vector<Slot> slotOfStation = {};

    /// The sorted array, just after an update of this station.
    DeviceView view(std::uint32_t held, StationId station) const
    {
        const std::uint32_t offset = station < slotOfStation.size() ? slotOfStation[station].offset : 0;
        return {keys.data(), held, slots.data() + offset, stream.get(), resources.timeout(), widthOf<NumberOf<Key>>};
    }
};

} // namespace tidemark
