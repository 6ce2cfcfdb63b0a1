#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/thread/thread_search.cuh>

#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/entry_key.h"

namespace tidemark {

namespace cg = cooperative_groups;

inline constexpr std::uint32_t tileWarps = tileThreads / warpThreads;

using Warp = cg::thread_block_tile<warpThreads>;

__device__ inline Warp thisWarp()
{
    return cg::tiled_partition<warpThreads>(cg::this_thread_block());
}

template <class Key>
__device__ std::uint32_t countBelow(const Key* sorted, std::uint32_t count, Key key)
{
    return cub::LowerBound(sorted, count, key);
}

/// The place that values[which] would have after a stable sort. It compares with all the others, so they must be few.
template <class T>
__device__ std::uint32_t placeAmong(const T* values, std::uint32_t count, std::uint32_t which)
{
    const T own = values[which];
    std::uint32_t place = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        place += values[i] < own || (values[i] == own && i < which);
    }
    return place;
}

/// The block's threads share the calls. Each loads `Items` readings at a time, so that it waits for them together.
template <std::uint32_t Items, class Number, class Visit>
__device__ void forEachReading(const Number* readings, std::uint32_t count, Visit visit)
{
    for (std::uint32_t first = threadIdx.x; first < count; first += Items * blockDim.x) {
        Number own[Items];
#pragma unroll
        for (std::uint32_t item = 0, i = first; item < Items; ++item, i += blockDim.x) {
            own[item] = i < count ? readings[i] : 0;
        }
#pragma unroll
        for (std::uint32_t item = 0, i = first; item < Items; ++item, i += blockDim.x) {
            if (i < count) {
                visit(own[item]);
            }
        }
    }
}

/// The position of this thread's item in the block's tile. Each warp reads one contiguous part, row by row.
__device__ inline std::uint32_t placeInTile(std::uint32_t item)
{
    return (threadIdx.x / warpThreads * tileItems + item) * warpThreads + threadIdx.x % warpThreads;
}

/// Calls emit(item, position) for the kept items, numbered in tile order, and returns how many the block keeps. All
/// threads pass a barrier before the first call.
template <class Emit>
__device__ std::uint32_t packTile(const bool (&keep)[tileItems], Emit emit)
{
    __shared__ std::uint32_t keptByWarp[tileWarps];
    const Warp warp = thisWarp();
    std::uint32_t rows[tileItems];
    std::uint32_t keptHere = 0;
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        rows[item] = warp.ballot(keep[item]);
        keptHere += __popc(rows[item]);
    }
    if (warp.thread_rank() == 0) {
        keptByWarp[warp.meta_group_rank()] = keptHere;
    }
    __syncthreads();

    std::uint32_t position = 0;
    std::uint32_t total = 0;
#pragma unroll
    for (std::uint32_t other = 0; other < tileWarps; ++other) {
        position += other < warp.meta_group_rank() ? keptByWarp[other] : 0;
        total += keptByWarp[other];
    }
    const std::uint32_t lanesBefore = (1U << warp.thread_rank()) - 1;
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        if (keep[item]) {
            emit(item, position + __popc(rows[item] & lanesBefore));
        }
        position += __popc(rows[item]);
    }
    return total;
}

/// Adds every thread's `value` to a sum in shared memory, which is complete after the next barrier.
__device__ inline void addToBlockSum(int& sum, int value)
{
    const Warp warp = thisWarp();
    value = cg::reduce(warp, value, cg::plus<int>());
    if (warp.thread_rank() == 0) {
        atomicAdd(&sum, value);
    }
}

} // namespace tidemark
