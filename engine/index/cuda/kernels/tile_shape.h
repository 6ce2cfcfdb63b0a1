#pragma once

#include <cstdint>

namespace tidemark {

/// One block works on one tile of a sorted array.
inline constexpr std::uint32_t tileThreads = 256;
inline constexpr std::uint32_t tileItems = 8;
inline constexpr std::uint32_t tileSize = tileThreads * tileItems;
/// A batch pass sums its counts over groups of this many tiles, so that finding a rank skips whole groups.
inline constexpr std::uint32_t groupTiles = 32;
/// A short update has at most this many readings, which one block can sort.
inline constexpr std::uint32_t maxShortReadings = 1024;
inline constexpr std::uint32_t readingItems = maxShortReadings / tileThreads;

/// Divides, rounding up. The result is at least one, so that even an empty array gets a block.
constexpr std::uint32_t piecesFor(std::uint32_t count, std::uint32_t pieceSize)
{
    return count == 0 ? 1 : (count + pieceSize - 1) / pieceSize;
}

} // namespace tidemark
