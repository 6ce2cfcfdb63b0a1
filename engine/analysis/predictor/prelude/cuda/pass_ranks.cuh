#pragma once

#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/analysis/predictor/prelude/cuda/common.cuh"
#include "engine/analysis/predictor/prelude/keys.cuh"
#include "engine/index/prelude/alive_keys.cuh"

// All lanes of a warp call each function here alike, and share its work.

namespace tidemark_prelude {

struct PassAt : AliveKeys<PassArguments> {
    __device__ SortedKeys merged() const { return {pass.merged, pass.mergedCount, pass.wide}; }

    /// The counts fall short of a rank only after other lanes have given up.
    __device__ unsigned placeOf(unsigned rank) const
    {
        return placeOfRank(rank, [] { leaveKernel(); });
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
};

} // namespace tidemark_prelude
