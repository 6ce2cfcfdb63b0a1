#pragma once

#include "engine/index/entry_key.h"

namespace tidemark {

/// A pass's new keys around the radix sort, in the room of `count` keys. Narrow keys lie there as they are. Wide ones
/// lie as all their values and then all their stations and tags, so that the sort moves 12 bytes of each and not 16.
template <class Key>
struct FreshKeys {
    static constexpr bool split = std::is_same_v<Key, WideKey>;

    Key* room = nullptr;
    std::uint32_t count = 0;

    constexpr std::uint64_t* values() const { return reinterpret_cast<std::uint64_t*>(room); }
    constexpr std::uint32_t* stations() const { return reinterpret_cast<std::uint32_t*>(values() + count); }

    constexpr void set(std::uint32_t i, Key key) const
    {
        if constexpr (split) {
            values()[i] = valueKeyOf(key);
            stations()[i] = static_cast<std::uint32_t>(key);
        } else {
            room[i] = key;
        }
    }

    constexpr Key operator()(std::uint32_t i) const
    {
        if constexpr (split) {
            return keyOf<Key>(values()[i], stations()[i]);
        } else {
            return room[i];
        }
    }
};

} // namespace tidemark
