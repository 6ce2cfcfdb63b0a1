#pragma once

#include "engine/index/cuda/kernels/lone_update.h"
#include "engine/index/cuda/kernels/tile.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cuda/atomic>
#include <cuda/std/bit>
#include <cuda/std/functional>

namespace tidemark {

/// Item i of a thread is reading number threadIdx.x + i * tileThreads.
inline constexpr std::uint32_t readingItems = maxLoneReadings / tileThreads;
using ReadingItems = float[readingItems];

/// One block's part of a stretch, and the keys from `low` up to `high` that it takes in.
struct LoneTile {
    Stretch stretch;
    std::uint32_t window;
    std::uint32_t start;
    EntryKey low;
    EntryKey high;
    EntryKey keys[tileItems];

    __device__ bool isLast() const { return start + tileSize >= stretch.size; }
};

/// Needs nothing of the update. A window is read to its capacity, so that no load waits for its size.
__device__ inline LoneTile loadTile(const LoneArrays& arrays, std::uint32_t held, std::uint32_t window,
                                    std::uint32_t number)
{
    const bool whole = arrays.windowsIn == nullptr;
    const std::uint32_t readable = whole ? held : windowCapacity;
    const auto keyAt = [&](std::uint32_t at) {
        return at < readable ? arrays.keysIn[window * windowCapacity + at] : endKey;
    };
    LoneTile tile;
    tile.stretch.size = held;
    if (!whole) {
        tile.stretch = arrays.windowsIn[window];
    }
    tile.window = window;
    tile.start = number * tileSize;
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        tile.keys[item] = keyAt(tile.start + placeInTile(item));
    }
    const EntryKey first = keyAt(tile.start);
    const EntryKey next = keyAt(tile.start + tileSize);
    tile.low = number == 0 ? tile.stretch.low : first;
    tile.high = tile.isLast() ? tile.stretch.high : next;
    return tile;
}

/// By how many places an update moves the start of the tile, and that of its stretch.
struct Shifts {
    int ofTile;
    int ofStretch;

    __device__ void count(const LoneTile& tile, EntryKey key, int change)
    {
        ofTile += key < tile.low ? change : 0;
        ofStretch += key < tile.stretch.low ? change : 0;
    }
};

/// A run of the station's equal old readings may straddle either start; comparing keys misses the part before it.
__device__ inline void countTiesBefore(const LoneTile& tile, const EntryKey* keys, const LoneUpdate& update,
                                       Shifts& shifts)
{
    if (stationOf(tile.stretch.low) == update.station) {
        shifts.ofStretch -= tile.stretch.tiedBefore;
        shifts.ofTile -= tile.low == tile.stretch.low ? tile.stretch.tiedBefore : 0;
    }
    if (tile.start > 0 && stationOf(tile.low) == update.station && keys[tile.start - 1] == tile.low) {
        const std::uint32_t reach = min(tile.start, update.oldCount);
        shifts.ofTile -= reach - countBelow(keys + tile.start - reach, reach, tile.low);
    }
}

/// Sorts keys in shared memory, and ends in a barrier. A block mostly has a handful, but all of them if they cluster.
__device__ inline void sortShare(EntryKey* keys, std::uint32_t count)
{
    constexpr std::uint32_t handful = 64;
    if (count > handful) {
        using Sort = cub::BlockMergeSort<EntryKey, tileThreads, readingItems>;
        __shared__ Sort::TempStorage storage;
        EntryKey own[readingItems];
        for (std::uint32_t i = 0; i < readingItems; ++i) {
            own[i] = threadIdx.x * readingItems + i < count ? keys[threadIdx.x * readingItems + i] : endKey;
        }
        Sort(storage).Sort(own, cuda::std::less<EntryKey>());
        for (std::uint32_t i = 0; i < readingItems; ++i) {
            keys[threadIdx.x * readingItems + i] = own[i];
        }
    } else if (count > 1) {
        const EntryKey own = threadIdx.x < count ? keys[threadIdx.x] : endKey;
        std::uint32_t place = 0;
        for (std::uint32_t i = 0; threadIdx.x < count && i < count; ++i) {
            place += keys[i] < own || (keys[i] == own && i < threadIdx.x);
        }
        __syncthreads();
        if (threadIdx.x < count) {
            keys[place] = own;
        }
    }
    __syncthreads();
}

/// The key at `position` of the merge of two sorted arrays, without merging them.
__device__ inline EntryKey selectFromMerge(const EntryKey* kept, std::uint32_t keptCount, const EntryKey* fresh,
                                           std::uint32_t freshCount, std::uint32_t position)
{
    std::uint32_t low = position > keptCount ? position - keptCount : 0;
    std::uint32_t high = min(position, freshCount);
    while (low < high) {
        const std::uint32_t middle = (low + high) / 2;
        if (fresh[middle] < kept[position - 1 - middle]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const EntryKey nextFresh = low < freshCount ? fresh[low] : endKey;
    const EntryKey nextKept = position - low < keptCount ? kept[position - low] : endKey;
    return nextFresh < nextKept ? nextFresh : nextKept;
}

/// A kept key never equals a fresh one, because their stations differ.
__device__ inline void mergeInto(EntryKey* out, const EntryKey* kept, std::uint32_t keptCount, const EntryKey* fresh,
                                 std::uint32_t freshCount)
{
    // From the last thread down, since the first ones have had the answers to find.
    for (std::uint32_t i = tileThreads - 1 - threadIdx.x; i < freshCount; i += tileThreads) {
        out[i + countBelow(kept, keptCount, fresh[i])] = fresh[i];
    }
    // A thread's searches go in step, so that their loads overlap.
    EntryKey own[tileItems];
    std::uint32_t below[tileItems] = {};
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        own[item] = placeInTile(item) < keptCount ? kept[placeInTile(item)] : 0;
    }
    for (std::uint32_t step = cuda::std::bit_floor(freshCount); step > 0; step /= 2) {
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            const std::uint32_t next = min(below[item] + step, freshCount);
            below[item] = fresh[next - 1] < own[item] ? next : below[item];
        }
    }
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        if (placeInTile(item) < keptCount) {
            out[placeInTile(item) + below[item]] = own[item];
        }
    }
}

__device__ inline void tellHost(std::uint64_t& word, std::uint64_t value)
{
    cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).store(value, cuda::memory_order_relaxed);
}

/// The block's output starts where its input does, moved by the station's new readings below its range less the old
/// ones. Every block counts those for itself, so none waits for another. loadReadings(ReadingItems&) gives the new.
template <class LoadReadings>
__device__ void applyToTile(const LoneTile& tile, const LoneArrays& arrays, const LoneUpdate& update,
                            LoadReadings loadReadings)
{
    __shared__ EntryKey kept[tileSize];
    __shared__ EntryKey fresh[maxLoneReadings];
    __shared__ std::uint32_t freshCount;
    __shared__ Shifts shifts;
    if (tile.start > 0 && tile.start >= tile.stretch.size) {
        return;
    }
    if (threadIdx.x == 0) {
        freshCount = 0;
        shifts = {};
    }

    // Ask for the station's old readings, and meanwhile take its keys out of the tile.
    const float* const oldReadings = arrays.slots + update.oldSlot;
    ReadingItems old;
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        old[item] = i < update.oldCount ? oldReadings[i] : 0;
    }
    bool keep[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        keep[item] = tile.start + placeInTile(item) < tile.stretch.size && stationOf(tile.keys[item]) != update.station;
    }
    const std::uint32_t keptCount =
        packTile(keep, [&](std::uint32_t item, std::uint32_t position) { kept[position] = tile.keys[item]; });

    // Count the readings below the tile, and take this block's share of the new ones.
    ReadingItems readings;
    loadReadings(readings);
    Shifts own{};
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        own.count(tile, makeKey(old[item], update.station), i < update.oldCount ? -1 : 0);
        if (i < update.count) {
            const EntryKey key = makeKey(readings[item], update.station);
            own.count(tile, key, 1);
            if (key >= tile.low && key < tile.high) {
                fresh[atomicAdd(&freshCount, 1)] = key;
            }
            if (tile.window == 0 && tile.start == 0) {
                arrays.slots[update.newSlot + i] = readings[item];
            }
        }
    }
    for (std::uint32_t i = maxLoneReadings + threadIdx.x; i < update.oldCount; i += tileThreads) {
        own.count(tile, makeKey(oldReadings[i], update.station), -1);
    }
    if (threadIdx.x == 0) {
        countTiesBefore(tile, arrays.keysIn + tile.window * windowCapacity, update, own);
    }
    addToBlockSum(shifts.ofTile, own.ofTile);
    addToBlockSum(shifts.ofStretch, own.ofStretch);
    __syncthreads();
    sortShare(fresh, freshCount);

    // Answer first: the host is waiting for this, and not for the merge.
    const bool whole = arrays.windowsIn == nullptr;
    const std::uint32_t before = tile.stretch.before + shifts.ofStretch;
    const std::uint32_t outStart = tile.start + shifts.ofTile - shifts.ofStretch;
    const std::uint32_t outEnd = outStart + keptCount + freshCount;
    if (whole ? threadIdx.x < arrays.quantiles.size() : threadIdx.x == tile.window) {
        const std::uint32_t position = arrays.quantiles.rank(threadIdx.x, update.heldAfter) - before;
        if (position >= outStart && position < outEnd) {
            const EntryKey key = selectFromMerge(kept, keptCount, fresh, freshCount, position - outStart);
            tellHost(arrays.report->answers[threadIdx.x], key >> valueShift << valueShift | position);
        }
    }
    if (!whole && tile.isLast() && threadIdx.x == 0) {
        tellHost(arrays.report->windowSizes[tile.window], outEnd);
        const std::uint32_t tied = stationOf(tile.stretch.low) == update.station ? 0 : tile.stretch.tiedBefore;
        arrays.windowsOut[tile.window] = {tile.stretch.low, tile.stretch.high, outEnd, before, tied};
    }

    mergeInto(arrays.keysOut + tile.window * windowCapacity + outStart, kept, keptCount, fresh, freshCount);
}

} // namespace tidemark
