#pragma once

#include "engine/index/entry_key.h"

#include <algorithm>
#include <span>

namespace tidemark {

/// The readings of one update, sorted.
template <class Key>
using Run = std::span<const ValueKeyOf<Key>>;

/// What one update does to its station.
template <class Key>
struct Change {
    Run<Key> old;
    std::span<ValueKeyOf<Key>> fresh;
};

template <class Number>
constexpr auto valueKeyOfReading(Number reading)
{
    return valueKeyOf(makeKey(reading, 0));
}

/// Like the conditional operator, but never a branch, which is what compilers make of a choice between wide keys.
inline WideKey chosen(bool first, WideKey a, WideKey b)
{
    const std::uint64_t mask = 0 - static_cast<std::uint64_t>(first);
    const auto half = [mask](std::uint64_t ofA, std::uint64_t ofB) { return ofB ^ ((ofA ^ ofB) & mask); };
    return WideKey{half(valueKeyOf(a), valueKeyOf(b))} << valueShiftOf<WideKey> |
           half(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
}

template <class Key>
Key lesserKey(Key a, Key b)
{
    if constexpr (std::is_same_v<Key, WideKey>) {
        return chosen(a < b, a, b);
    } else {
        return std::min(a, b);
    }
}

template <class Key>
Key greaterKey(Key a, Key b)
{
    if constexpr (std::is_same_v<Key, WideKey>) {
        return chosen(a < b, b, a);
    } else {
        return std::max(a, b);
    }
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
