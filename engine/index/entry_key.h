#pragma once

#include "engine/core/batch.h"

#include <bit>
#include <cstdint>
#include <type_traits>

namespace tidemark {

/// A reading packed so that integer order is the order of the index, on host and device alike. The upper half is the
/// value. The lowest 32 bits are 20 of station and 12 of tag. The tag is 0 in the index; during a batch pass it is one
/// more than the number of the update that brought the reading.
using EntryKey = std::uint64_t;
/// The same for a float64. Bits 32 to 63 are 0.
using WideKey = __uint128_t;

template <class Number>
using KeyOf = std::conditional_t<widthOf<Number> == Width::Wide, WideKey, EntryKey>;
template <class Key>
using NumberOf = std::conditional_t<sizeof(Key) == sizeof(WideKey), double, float>;
/// The upper half of a key: a reading whose integer order is its numeric order. Never 0 and never all ones.
template <class Key>
using ValueKeyOf = std::conditional_t<sizeof(Key) == sizeof(WideKey), std::uint64_t, std::uint32_t>;
/// The lowest 32 bits of a key: station and tag.
using Label = std::uint32_t;

inline constexpr int tagBits = 12;
inline constexpr std::uint32_t tagMask = (1U << tagBits) - 1;
template <class Key>
inline constexpr int valueShiftOf = 8 * sizeof(ValueKeyOf<Key>);
template <class Key>
inline constexpr ValueKeyOf<Key> signBitOf = ValueKeyOf<Key>{1} << (valueShiftOf<Key> - 1);
/// Greater than the key of any finite reading.
template <class Key>
inline constexpr Key endKeyOf = ~Key{0};

static_assert(maxStations <= 1U << (32 - tagBits));

template <class Key>
constexpr Key keyOf(ValueKeyOf<Key> value, Label label)
{
    return Key{value} << valueShiftOf<Key> | label;
}

/// -0 gets the key of 0. Only integer operations are used, so no backend can flush a subnormal.
template <class Number>
constexpr KeyOf<Number> makeKey(Number value, StationId station, std::uint32_t tag = 0)
{
    static_assert(std::is_floating_point_v<Number>);
    using Key = KeyOf<Number>;
    const auto bits = std::bit_cast<ValueKeyOf<Key>>(value);
    const ValueKeyOf<Key> ordered = bits > signBitOf<Key> ? ~bits : bits | signBitOf<Key>;
    return keyOf<Key>(ordered, station << tagBits | tag);
}

template <class Key>
constexpr ValueKeyOf<Key> valueKeyOf(Key key)
{
    return static_cast<ValueKeyOf<Key>>(key >> valueShiftOf<Key>);
}

template <class Key>
constexpr NumberOf<Key> valueOf(Key key)
{
    const ValueKeyOf<Key> ordered = valueKeyOf(key);
    return std::bit_cast<NumberOf<Key>>(ordered >= signBitOf<Key> ? ordered ^ signBitOf<Key> : ~ordered);
}

template <class Key>
constexpr StationId stationOf(Key key)
{
    return static_cast<std::uint32_t>(key) >> tagBits;
}

template <class Key>
constexpr std::uint32_t tagOf(Key key)
{
    return static_cast<std::uint32_t>(key) & tagMask;
}

template <class Key>
constexpr Key withoutTag(Key key)
{
    return key & ~Key{tagMask};
}

} // namespace tidemark
