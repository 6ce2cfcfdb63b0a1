#include "engine/index/cuda/kernels/long_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"
#include "engine/index/cuda/kernels/short_sort.cuh"

namespace tidemark {
namespace {

/// Each block sorts one run of the update's readings.
template <class Key>
__global__ void __launch_bounds__(tileThreads)
    sortRuns(const NumberOf<Key>* readings, std::uint32_t count, NumberOf<Key>* slot, ValueKeyOf<Key>* runs)
{
    const std::uint32_t start = blockIdx.x * maxShortReadings;
    ValueKeyOf<Key> values[readingItems];
    fetchSorted<Key>(readings + start, min(count - start, maxShortReadings), slot + start, values);
#pragma unroll
    for (std::uint32_t item = 0, i = start + threadIdx.x * readingItems; item < readingItems; ++item, ++i) {
        if (i < count) {
            runs[i] = values[item];
        }
    }
}

/// A value's place is the number of values before it, and of equal ones those of earlier runs come first. A block takes
/// 32 values of one run, and its warps divide the runs among them.
template <class ValueKey>
__global__ void __launch_bounds__(tileThreads) mergeRuns(const ValueKey* runs, std::uint32_t count, ValueKey* sorted)
{
    __shared__ std::uint32_t before[tileWarps][warpThreads];
    const std::uint32_t at = min(blockIdx.x * warpThreads + threadIdx.x, count - 1);
    const std::uint32_t ownStart = at - at % maxShortReadings;
    const ValueKey value = runs[at];
    std::uint32_t place = 0;
    for (std::uint32_t start = threadIdx.y * maxShortReadings; start < count; start += tileWarps * maxShortReadings) {
        const ValueKey bound = start < ownStart ? value + 1 : value;
        place += start == ownStart ? at - start : countBelow(runs + start, min(count - start, maxShortReadings), bound);
    }
    before[threadIdx.y][threadIdx.x] = place;
    __syncthreads();
    if (threadIdx.y == 0 && blockIdx.x * warpThreads + threadIdx.x < count) {
        for (std::uint32_t warp = 1; warp < tileWarps; ++warp) {
            place += before[warp][threadIdx.x];
        }
        sorted[place] = value;
    }
}

/// The warp tries 32 places at a time, so that it waits for 3 loads where a binary search would wait for 15.
template <class Key>
__device__ std::uint32_t countBelowByWarp(const Share<Key>& all, Key key)
{
    const Warp warp = thisWarp();
    std::uint32_t least = 0;
    for (std::uint32_t most = all.count; least < most;) {
        const std::uint32_t step = piecesFor(most - least, warpThreads);
        const std::uint32_t at = least + (warp.thread_rank() + 1) * step - 1;
        least += step * __popc(warp.ballot(at < most && all[at] < key));
        most = min(most, least + step - 1);
    }
    return least;
}

/// Like applyToTile, but the new readings are sorted already, so a tile's share of them is a range of `sorted`.
template <class Key>
__global__ void __launch_bounds__(tileThreads) applyLongUpdate(const __grid_constant__ LoneArrays<Key> arrays,
                                                               const LoneUpdate update, const ValueKeyOf<Key>* sorted)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); // A predictor's kernel may get ready meanwhile.
#endif
    __shared__ Key kept[tileSize];
    __shared__ Shifts shifts;
    __shared__ std::uint32_t below[3];
    const LoneTile<Key> tile = loadTile(arrays, update.heldBefore(), blockIdx.y, blockIdx.x);
    if (tile.isUnused()) {
        return;
    }
    if (threadIdx.x == 0) {
        shifts = {};
    }
    const std::uint32_t keptCount = keepOtherStations(tile, update.station, kept);

    if (const std::uint32_t warp = threadIdx.x / warpThreads; warp < std::size(below)) {
        const Key bound = warp == 0 ? tile.stretch.low : warp == 1 ? tile.low : tile.high;
        const std::uint32_t count = countBelowByWarp(Share<Key>{sorted, update.count, update.station}, bound);
        if (threadIdx.x % warpThreads == 0) {
            below[warp] = count;
        }
    }
    Shifts own{};
    forEachReading<16>(arrays.slots + update.oldSlot, update.oldCount,
                       [&](NumberOf<Key> old) { own.count(tile, makeKey(old, update.station), -1); });
    sumShifts(tile, arrays, update, own, shifts);

    const Shifts total{shifts.ofTile + static_cast<int>(below[1]), shifts.ofStretch + static_cast<int>(below[0])};
    answerAndMerge(tile, arrays, update, total, kept, keptCount,
                   Share<Key>{sorted + below[1], below[2] - below[1], update.station});
}

} // namespace

template <class Key>
void launchLongUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, const NumberOf<Key>* readings,
                      ValueKeyOf<Key>* scratch, cudaStream_t stream)
{
    ValueKeyOf<Key>* const sorted = scratch + update.count;
    sortRuns<Key><<<piecesFor(update.count, maxShortReadings), tileThreads, 0, stream>>>(
        readings, update.count, arrays.slots + update.newSlot, scratch);
    check(cudaGetLastError());
    mergeRuns<<<piecesFor(update.count, warpThreads), dim3(warpThreads, tileWarps), 0, stream>>>(scratch, update.count,
                                                                                                 sorted);
    check(cudaGetLastError());
    const dim3 blocks(arrays.tiles(update.heldBefore()), arrays.stretches());
    applyLongUpdate<Key><<<blocks, tileThreads, 0, stream>>>(arrays, update, sorted);
    check(cudaGetLastError());
}

template void launchLongUpdate(const LoneArrays<EntryKey>&, const LoneUpdate&, const float*, std::uint32_t*,
                               cudaStream_t);
template void launchLongUpdate(const LoneArrays<WideKey>&, const LoneUpdate&, const double*, std::uint64_t*,
                               cudaStream_t);

} // namespace tidemark
