#pragma once

#include "engine/index/prelude/pass_shape.h"

// All lanes of a warp call each function here alike.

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

} // namespace tidemark_prelude
