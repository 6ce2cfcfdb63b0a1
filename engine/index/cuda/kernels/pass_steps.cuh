#pragma once

// The steps of a batch pass, each as the work of one block. The kernels for one channel and for many both call them.

#include "engine/index/cuda/kernels/block_median.cuh"
#include "engine/index/cuda/kernels/pass_update.cuh"
#include "engine/index/cuda/kernels/tile.cuh"
#include "engine/index/pass_limits.h"
#include "engine/index/prelude/alive_keys.cuh"

#include <cub/block/block_scan.cuh>

#include <algorithm>
#include <bit>

namespace tidemark {

using tidemark_prelude::AliveKeys;
using tidemark_prelude::makeLife;

inline constexpr std::uint32_t leastExpandThreads = 128;
inline constexpr std::uint32_t mostExpandThreads = 512;
inline constexpr std::uint32_t readingsPerExpandThread = 16;
/// Longer updates are shared among several blocks.
inline constexpr std::uint32_t readingsPerExpandBlock = 32'768;

inline std::uint32_t expandThreadsFor(std::uint32_t longestUpdate)
{
    return std::clamp(std::bit_ceil(longestUpdate / readingsPerExpandThread), leastExpandThreads, mostExpandThreads);
}

template <class Key>
__device__ void expandUpdate(const PassArrays<Key>& pass, std::uint32_t number)
{
    const PassUpdate update = pass.updates[number];
    const std::uint32_t first = blockIdx.y * blockDim.x + threadIdx.x;
    for (std::uint32_t i = first; i < update.count; i += gridDim.y * blockDim.x) {
        const NumberOf<Key> reading = pass.readings[update.offset + i];
        pass.fresh.set(update.freshOffset + i, makeKey(reading, update.station, number + 1));
        if (update.slot != noSlot) {
            pass.slots[update.slot + i] = reading;
        }
    }
    if (first == 0) {
        noteDeaths(pass, update, number);
    }
    if (pass.medians != nullptr && blockIdx.y == 0) {
        storeMedian<Key>(pass.readings + update.offset, update.count, pass.medians[number]);
    }
}

/// Records each key's life. The running sum of the tile's births minus deaths gives the keys alive at each update.
template <bool HasEarlyDeaths, bool PadsLives, class Key>
__device__ void countAliveInTile(const PassArrays<Key>& pass, std::uint32_t tile)
{
    constexpr std::uint32_t updatesPerThread = maxPassUpdates / tileThreads;
    using Scan = cub::BlockScan<int, tileThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    __shared__ int changes[maxPassUpdates];
    for (std::uint32_t i = threadIdx.x; i < maxPassUpdates; i += tileThreads) {
        changes[i] = 0;
    }
    __syncthreads();

    int bornBefore = 0;
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        const std::uint32_t at = tile * tileSize + placeInTile(item);
        std::uint32_t life = makeLife(0, 0);
        if (at < pass.mergedCount) {
            const Key key = pass.merged[at];
            const std::uint32_t tag = tagOf(key);
            std::uint32_t death = tag == 0 ? pass.heldDeaths[stationOf(key)] : pass.freshDeaths[tag - 1];
            if constexpr (HasEarlyDeaths) {
                death = min(death, pass.lives[at]);
            }
            if (tag == 0) {
                ++bornBefore;
            } else {
                atomicAdd(&changes[tag - 1], 1);
            }
            if (death < pass.updateCount) {
                atomicSub(&changes[death], 1);
            }
            life = makeLife(tag == 0 ? 0 : tag - 1, death);
        }
        if (PadsLives || at < pass.mergedCount) {
            pass.lives[at] = life;
        }
    }
    addToBlockSum(changes[0], bornBefore);
    __syncthreads();

    int alive[updatesPerThread];
    for (std::uint32_t i = 0; i < updatesPerThread; ++i) {
        alive[i] = changes[threadIdx.x * updatesPerThread + i];
    }
    Scan(storage).InclusiveSum(alive, alive);
    for (std::uint32_t i = 0; i < updatesPerThread; ++i) {
        changes[threadIdx.x * updatesPerThread + i] = alive[i];
    }
    __syncthreads();
    for (std::uint32_t update = threadIdx.x; update < pass.updateCount; update += tileThreads) {
        pass.aliveInTile[std::size_t{tile} * pass.updateCount + update] = changes[update];
    }
}

template <class Key>
__device__ void sumGroup(const PassArrays<Key>& pass, std::uint32_t group, std::uint32_t tiles)
{
    const std::uint32_t update = blockIdx.y * tileThreads + threadIdx.x;
    if (update >= pass.updateCount) {
        return;
    }
    std::uint32_t alive = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < groupTiles; ++i) {
        const std::size_t tile = group * groupTiles + i;
        alive += tile < tiles ? pass.aliveInTile[tile * pass.updateCount + update] : 0;
    }
    pass.aliveInGroup[std::size_t{group} * pass.updateCount + update] = alive;
}

/// The block has one warp for each quantile.
template <class Key>
__device__ void selectQuantilesAt(const PassArrays<Key>& pass, std::uint32_t number, const Quantiles& quantiles)
{
    const Warp warp = thisWarp();
    const PassUpdate update = pass.updates[number];
    if (threadIdx.x == 0 && update.firstOfStation) {
        pass.heldDeaths[update.station] = neverDies;
    }
    if (update.heldAfter == 0) {
        return;
    }

    // The counts add up to the readings held, and every rank is below that.
    const std::uint32_t at = AliveKeys<PassArrays<Key>>{pass, number}.placeOfRank(
        quantiles.rank(warp.meta_group_rank(), update.heldAfter), [] { __trap(); });

    __shared__ NumberOf<Key> answers[maxQuantiles];
    if (warp.thread_rank() == 0) {
        answers[warp.meta_group_rank()] = valueOf(pass.merged[at]);
    }
    __syncthreads(); // The update's answers then cross the bus in a single write.
    if (threadIdx.x < quantiles.size()) {
        pass.answers[number * quantiles.size() + threadIdx.x] = answers[threadIdx.x];
    }
}

template <class Key>
__device__ void keepSurvivorsOfTile(const PassArrays<Key>& pass, std::uint32_t tile)
{
    __shared__ int survivorsBefore;
    if (threadIdx.x == 0) {
        survivorsBefore = 0;
    }
    __syncthreads();

    const std::uint32_t last = pass.updateCount - 1;
    const std::uint32_t group = tile / groupTiles;
    const std::size_t earlierTile = group * groupTiles + threadIdx.x;
    int before = earlierTile < tile ? pass.aliveInTile[earlierTile * pass.updateCount + last] : 0;
    for (std::size_t earlier = threadIdx.x; earlier < group; earlier += tileThreads) {
        before += pass.aliveInGroup[earlier * pass.updateCount + last];
    }
    addToBlockSum(survivorsBefore, before);

    Key own[tileItems];
    bool keep[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        const std::uint32_t at = tile * tileSize + placeInTile(item);
        keep[item] = at < pass.mergedCount && AliveKeys<PassArrays<Key>>{pass, last}.isAlive(pass.lives[at]);
        own[item] = at < pass.mergedCount ? pass.merged[at] : endKeyOf<Key>;
    }
    packTile(keep, [&](std::uint32_t item, std::uint32_t position) {
        pass.survivors[survivorsBefore + position] = withoutTag(own[item]);
    });
}

} // namespace tidemark
