#include "engine/index/cuda/kernels/batch_kernels.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/block_median.cuh"
#include "engine/index/cuda/kernels/pass_update.cuh"
#include "engine/index/cuda/kernels/tile.cuh"
#include "engine/index/pass_limits.h"
#include "engine/index/prelude/alive_keys.cuh"

#include <cub/block/block_scan.cuh>

#include <algorithm>
#include <bit>

namespace tidemark {
namespace {

using tidemark_prelude::AliveKeys;
using tidemark_prelude::makeLife;

constexpr std::uint32_t leastExpandThreads = 128;
constexpr std::uint32_t mostExpandThreads = 512;
constexpr std::uint32_t readingsPerExpandThread = 16;
/// Longer updates are shared among several blocks.
constexpr std::uint32_t readingsPerExpandBlock = 32'768;

template <class Key>
__global__ void __launch_bounds__(mostExpandThreads, 2) expand(const PassArrays<Key> pass)
{
    const std::uint32_t number = blockIdx.x;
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

/// Leaves each death in its key's place among the lives, for countAlive. All other places are greater than any death.
template <class Key>
__global__ void __launch_bounds__(tileThreads) placeEarlyDeaths(const PassArrays<Key> pass)
{
    if (const std::uint32_t i = blockIdx.x * tileThreads + threadIdx.x; i < pass.earlyDeathCount) {
        const EarlyDeath<Key> death = pass.earlyDeaths[i];
        pass.lives[countBelow<Key>(pass.merged, pass.mergedCount, death.first) + death.skipped] = death.update;
    }
}

/// Records each key's life. The running sum of the tile's births minus deaths gives the keys alive at each update.
template <class Key, bool HasEarlyDeaths>
__global__ void __launch_bounds__(tileThreads) countAlive(const PassArrays<Key> pass)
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
        const std::uint32_t at = blockIdx.x * tileSize + placeInTile(item);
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
        pass.lives[at] = life;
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
        pass.aliveInTile[std::size_t{blockIdx.x} * pass.updateCount + update] = changes[update];
    }
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) sumGroups(const PassArrays<Key> pass, std::uint32_t tiles)
{
    const std::uint32_t update = blockIdx.y * tileThreads + threadIdx.x;
    if (update >= pass.updateCount) {
        return;
    }
    std::uint32_t alive = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < groupTiles; ++i) {
        const std::size_t tile = blockIdx.x * groupTiles + i;
        alive += tile < tiles ? pass.aliveInTile[tile * pass.updateCount + update] : 0;
    }
    pass.aliveInGroup[std::size_t{blockIdx.x} * pass.updateCount + update] = alive;
}

/// One block for each update and one warp for each quantile.
template <class Key>
__global__ void selectQuantiles(const PassArrays<Key> pass, const __grid_constant__ Quantiles quantiles)
{
    const Warp warp = thisWarp();
    const std::uint32_t number = blockIdx.x;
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
__global__ void __launch_bounds__(tileThreads) keepSurvivors(const PassArrays<Key> pass)
{
    __shared__ int survivorsBefore;
    if (threadIdx.x == 0) {
        survivorsBefore = 0;
    }
    __syncthreads();

    const std::uint32_t last = pass.updateCount - 1;
    const std::uint32_t group = blockIdx.x / groupTiles;
    const std::size_t earlierTile = group * groupTiles + threadIdx.x;
    int before = earlierTile < blockIdx.x ? pass.aliveInTile[earlierTile * pass.updateCount + last] : 0;
    for (std::size_t earlier = threadIdx.x; earlier < group; earlier += tileThreads) {
        before += pass.aliveInGroup[earlier * pass.updateCount + last];
    }
    addToBlockSum(survivorsBefore, before);

    Key own[tileItems];
    bool keep[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        const std::uint32_t at = blockIdx.x * tileSize + placeInTile(item);
        keep[item] = AliveKeys<PassArrays<Key>>{pass, last}.isAlive(pass.lives[at]);
        own[item] = at < pass.mergedCount ? pass.merged[at] : endKeyOf<Key>;
    }
    packTile(keep, [&](std::uint32_t item, std::uint32_t position) {
        pass.survivors[survivorsBefore + position] = withoutTag(own[item]);
    });
}

} // namespace

template <class Key>
void launchExpand(const PassArrays<Key>& pass, std::uint32_t longestUpdate, cudaStream_t stream)
{
    const std::uint32_t threads =
        std::clamp(std::bit_ceil(longestUpdate / readingsPerExpandThread), leastExpandThreads, mostExpandThreads);
    expand<<<dim3(pass.updateCount, piecesFor(longestUpdate, readingsPerExpandBlock)), threads, 0, stream>>>(pass);
    check(cudaGetLastError());
}

template <class Key>
void launchAnswer(const PassArrays<Key>& pass, const Quantiles& quantiles, cudaStream_t stream)
{
    const std::uint32_t tiles = piecesFor(pass.mergedCount, tileSize);
    if (pass.earlyDeathCount > 0) {
        check(cudaMemsetAsync(pass.lives, 0xff, pass.mergedCount * sizeof(std::uint32_t), stream));
        placeEarlyDeaths<<<piecesFor(pass.earlyDeathCount, tileThreads), tileThreads, 0, stream>>>(pass);
        check(cudaGetLastError());
        countAlive<Key, true><<<tiles, tileThreads, 0, stream>>>(pass);
    } else {
        countAlive<Key, false><<<tiles, tileThreads, 0, stream>>>(pass);
    }
    check(cudaGetLastError());
    const dim3 sums(piecesFor(tiles, groupTiles), piecesFor(pass.updateCount, tileThreads));
    sumGroups<<<sums, tileThreads, 0, stream>>>(pass, tiles);
    check(cudaGetLastError());
    selectQuantiles<<<pass.updateCount, quantiles.size() * warpThreads, 0, stream>>>(pass, quantiles);
    check(cudaGetLastError());
}

template <class Key>
void launchKeepSurvivors(const PassArrays<Key>& pass, cudaStream_t stream)
{
    keepSurvivors<<<piecesFor(pass.mergedCount, tileSize), tileThreads, 0, stream>>>(pass);
    check(cudaGetLastError());
}

template void launchExpand(const PassArrays<EntryKey>&, std::uint32_t, cudaStream_t);
template void launchExpand(const PassArrays<WideKey>&, std::uint32_t, cudaStream_t);
template void launchAnswer(const PassArrays<EntryKey>&, const Quantiles&, cudaStream_t);
template void launchAnswer(const PassArrays<WideKey>&, const Quantiles&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<EntryKey>&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<WideKey>&, cudaStream_t);

} // namespace tidemark
