#pragma once

#include "engine/core/series/series_name.h"
#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/slot_arena.h"

namespace tidemark {

/// The channels' sorted arrays in device memory. Small ones share an allocation, and a large one has its own.
template <class Key>
class ChannelStore {
public:
    /// Where a channel's keys lie. It stays right when the store grows, which an address does not.
    struct Room {
        const DeviceArray<Key>* array = nullptr;
        std::uint32_t offset = 0;

        Key* keys() const { return array != nullptr ? array->data() + offset : nullptr; }
    };

    explicit ChannelStore(DeviceResources& resources) : m_resources(resources) {}

    Room roomOf(ChannelId channel) const { return channel < m_channels.size() ? m_channels[channel].room : Room(); }

    std::span<const Key> keysOf(ChannelId channel) const
    {
        return {roomOf(channel).keys(), channel < m_channels.size() ? m_channels[channel].count : 0};
    }

    /// Finds room for this many keys, which the caller must write. The old keys stay in their room until some channel's
    /// keys are written.
    Room resize(ChannelId channel, std::uint32_t count)
    {
        m_channels.resize(std::max<std::size_t>(m_channels.size(), channel + 1));
        Channel& stored = m_channels[channel];
        if (!stored.own) {
            m_arena.release(stored.room.offset, stored.count);
        }
        if (!stored.own && count > mostSharedKeys) {
            stored.own = std::make_unique<DeviceArray<Key>>();
        }
        if (stored.own) {
            stored.own->extend(count, m_resources);
            stored.room = {stored.own.get(), 0};
        } else {
            stored.room = {&m_shared, m_arena.take(count)};
            m_shared.extend(m_arena.extent(), m_resources);
        }
        stored.count = count;
        return stored.room;
    }

    void clear(ChannelId channel)
    {
        if (channel < m_channels.size()) {
            Channel& stored = m_channels[channel];
            stored.own ? stored.own->release(m_resources) : m_arena.release(stored.room.offset, stored.count);
            stored = {};
        }
    }

    std::size_t bytes() const
    {
        std::size_t bytes = m_shared.bytes();
        for (const Channel& stored : m_channels) {
            bytes += stored.own ? stored.own->bytes() : 0;
        }
        return bytes;
    }

private:
    static constexpr std::uint32_t mostSharedKeys = 65'536;

    struct Channel {
        Room room;
        std::uint32_t count = 0;
        std::unique_ptr<DeviceArray<Key>> own;
    };

    DeviceResources& m_resources;
    DeviceArray<Key> m_shared;
    SlotArena m_arena;
    std::vector<Channel> m_channels;
};

} // namespace tidemark
