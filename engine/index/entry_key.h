#pragma once

#include "engine/core/batch.h"

#include <bit>
#include <cstdint>

namespace tidemark {

/// A reading packed so that integer order is the order of the index, on host and device alike:
/// 32 bits of value, 20 of station, and 12 of tag. The tag is 0 in the index; during a batch pass it is one more than
/// the number of the update that brought the reading.
using EntryKey = std::uint64_t;

inline constexpr int tagBits = 12;
inline constexpr int valueShift = 32;
inline constexpr std::uint32_t tagMask = (1U << tagBits) - 1;
inline constexpr std::uint32_t signBit = 0x8000'0000U;
/// Greater than the key of any finite reading.
inline constexpr EntryKey endKey = ~EntryKey{0};

static_assert(maxStations <= 1U << (valueShift - tagBits));

/// -0 gets the key of 0. Only integer operations are used, so no backend can flush a subnormal.
constexpr EntryKey makeKey(float value, StationId station, std::uint32_t tag = 0)
{
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t ordered = bits > signBit ? ~bits : bits | signBit;
    return EntryKey{ordered} << valueShift | station << tagBits | tag;
}

constexpr float valueOf(EntryKey key)
{
    const auto ordered = static_cast<std::uint32_t>(key >> valueShift);
    return std::bit_cast<float>(ordered >= signBit ? ordered ^ signBit : ~ordered);
}

constexpr StationId stationOf(EntryKey key)
{
    return static_cast<std::uint32_t>(key) >> tagBits;
}

constexpr std::uint32_t tagOf(EntryKey key)
{
    return static_cast<std::uint32_t>(key) & tagMask;
}

constexpr EntryKey withoutTag(EntryKey key)
{
    return key & ~EntryKey{tagMask};
}

} // namespace tidemark
