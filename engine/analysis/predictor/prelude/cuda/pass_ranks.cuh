#pragma once

#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/analysis/predictor/prelude/cuda/common.cuh"
#include "engine/analysis/predictor/prelude/keys.cuh"

// A place is a position in a pass's merged array, and a rank counts only the keys that are alive at one update.
// docs/index.md describes the pass. All lanes of a warp call each function here alike, and share its work.

namespace tidemark_prelude {

inline constexpr unsigned allLanes = ~0U;

__device__ inline unsigned lane()
{
    return threadIdx.x % warpThreads;
}

__device__ inline unsigned sumOverWarp(unsigned own)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(allLanes, own);
#else
    for (unsigned distance = warpThreads / 2; distance > 0; distance /= 2) {
        own += __shfl_xor_sync(allLanes, own, distance);
    }
    return own;
#endif
}

__device__ inline unsigned sumThroughLane(unsigned own)
{
    for (unsigned distance = 1; distance < warpThreads; distance *= 2) {
        const unsigned earlier = __shfl_up_sync(allLanes, own, distance);
        own += lane() >= distance ? earlier : 0;
    }
    return own;
}

/// The pass as of one update.
struct PassAt {
    const PassArguments& pass;
    unsigned update;

    __device__ SortedKeys merged() const { return {pass.merged, pass.mergedCount, pass.wide}; }
    __device__ unsigned tiles() const { return (pass.mergedCount + tileSize - 1) / tileSize; }

    /// A life has the birth in its upper half, and the death in its lower.
    __device__ bool isAlive(unsigned life) const { return life < (update + 1) << 16 && life << 16 > update << 16; }

    __device__ uint4 fourLives(unsigned first) const { return reinterpret_cast<const uint4*>(pass.lives)[first / 4]; }

    /// One bit for each of the four places from `first` on, which is a multiple of four.
    __device__ unsigned aliveOfFour(unsigned first) const
    {
        const uint4 lives = fourLives(first);
        return isAlive(lives.x) | isAlive(lives.y) << 1 | isAlive(lives.z) << 2 | isAlive(lives.w) << 3;
    }

    __device__ unsigned long long cellOf(unsigned row) const { return 1ULL * row * pass.updateCount + update; }

    /// Narrows the rank from group to tile to key.
    __device__ unsigned placeOf(unsigned rank) const
    {
        const unsigned firstTile = groupTiles * findPiece((tiles() + groupTiles - 1) / groupTiles, rank,
                                                          [&](unsigned i) { return pass.aliveInGroup[cellOf(i)]; });
        const unsigned tile = firstTile + findPiece(min(groupTiles, tiles() - firstTile), rank, [&](unsigned i) {
                                  return pass.aliveInTile[cellOf(firstTile + i)];
                              });
        const unsigned start = tile * tileSize;
        const unsigned first =
            start + 4 * findPiece(tileSize / 4, rank, [&](unsigned i) { return __popc(aliveOfFour(start + 4 * i)); });
        unsigned alive = aliveOfFour(first);
        for (; rank > 0; --rank) {
            alive &= alive - 1;
        }
        return first + __ffs(alive) - 1;
    }

    /// How many keys before this place are alive.
    __device__ unsigned rankAt(unsigned place) const
    {
        const unsigned tile = place / tileSize;
        unsigned own = 0;
        for (unsigned group = lane(); group < tile / groupTiles; group += warpThreads) {
            own += pass.aliveInGroup[cellOf(group)];
        }
        if (lane() < tile % groupTiles) {
            own += pass.aliveInTile[cellOf(tile - 1 - lane())];
        }
        for (unsigned first = tile * tileSize + 4 * lane(); first < place; first += 4 * warpThreads) {
            own += __popc(aliveOfFour(first) & ((1U << min(place - first, 4U)) - 1));
        }
        return sumOverWarp(own);
    }

    /// The first place whose key is not below the limit. Each round looks at the last keys of 32 equal parts.
    __device__ unsigned placeOf(Limit limit) const
    {
        unsigned low = 0;
        for (unsigned size = pass.mergedCount; size > 0;) {
            const unsigned part = (size + warpThreads - 1) / warpThreads;
            const unsigned end = (lane() + 1) * part;
            const bool below = end <= size && limit.isAbove(merged().at(low + end - 1).value);
            const unsigned passed = part * __popc(__ballot_sync(allLanes, below));
            low += passed;
            size = min(part - 1, size - passed);
        }
        return low;
    }

    /// Finds which of the pieces holds the rank, and reduces that to a rank within the piece.
    template <class CountIn>
    __device__ static unsigned findPiece(unsigned pieces, unsigned& rank, const CountIn& countIn)
    {
        for (unsigned first = 0; first < pieces; first += warpThreads) {
            const unsigned count = first + lane() < pieces ? countIn(first + lane()) : 0;
            const unsigned inRow = sumOverWarp(count);
            if (rank < inRow) {
                const unsigned through = sumThroughLane(count);
                const int holder = __ffs(__ballot_sync(allLanes, rank < through)) - 1;
                rank -= __shfl_sync(allLanes, through - count, holder);
                return first + holder;
            }
            rank -= inRow;
        }
        leaveKernel(); // Only after other lanes have given up.
    }
};

} // namespace tidemark_prelude
