#pragma once

#include "engine/index/entry_key.h"

#include <span>

namespace tidemark {

/// The upper half of an EntryKey: a reading whose integer order is its numeric order. Never 0 and never all ones.
using ValueKey = std::uint32_t;

/// The lower half of an EntryKey: station and tag.
using Label = std::uint32_t;

/// The readings of one update, sorted.
using Run = std::span<const ValueKey>;

/// What one update does to its station.
struct Change {
    Run old;
    std::span<ValueKey> fresh;
};

constexpr EntryKey entryKeyOf(ValueKey value, Label label)
{
    return EntryKey{value} << valueShift | label;
}

/// Like std::lower_bound, but without the branch on the data, which would be mispredicted half of the time.
template <class T>
T* firstNotBelow(T* first, T* last, std::remove_const_t<T> bound)
{
    auto size = static_cast<std::size_t>(last - first);
    for (; size > 1; size -= size / 2) {
        first = first[size / 2] < bound ? first + size / 2 : first;
    }
    return size == 0 ? first : first + static_cast<std::size_t>(*first < bound);
}

} // namespace tidemark
