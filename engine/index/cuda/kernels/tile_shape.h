#pragma once

#include "engine/index/prelude/pass_shape.h"

#include <cstdint>

namespace tidemark {

using tidemark_prelude::groupTiles;
using tidemark_prelude::tileSize;
using tidemark_prelude::warpThreads;

inline constexpr std::uint32_t tileThreads = 256;
inline constexpr std::uint32_t tileItems = tileSize / tileThreads;
/// A short update has at most this many readings, which one block can sort.
inline constexpr std::uint32_t maxShortReadings = 1024;
inline constexpr std::uint32_t readingItems = maxShortReadings / tileThreads;

/// Divides, rounding up. The result is at least one, so that even an empty array gets a block.
constexpr std::uint32_t piecesFor(std::uint32_t count, std::uint32_t pieceSize)
{
    return count == 0 ? 1 : (count + pieceSize - 1) / pieceSize;
}

} // namespace tidemark
