#pragma once

// The files of this folder are compiled both into the index and into predictors, which have no standard library.

namespace tidemark_prelude {

inline constexpr unsigned warpThreads = 32;
/// One block works on one tile of a sorted array.
inline constexpr unsigned tileSize = 2048;
/// A batch pass sums its counts over groups of this many tiles, so that finding a rank skips whole groups.
inline constexpr unsigned groupTiles = 32;

} // namespace tidemark_prelude
