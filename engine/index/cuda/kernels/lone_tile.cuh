#pragma once

#include "engine/index/cuda/kernels/lone_update.h"
#include "engine/index/cuda/kernels/tile.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cuda/atomic>
#include <cuda/std/bit>
#include <cuda/std/functional>

namespace tidemark {

/// Item i of a thread is reading number threadIdx.x + i * tileThreads.
template <class Key>
using ReadingItems = NumberOf<Key>[readingItems];

/// One block's part of a stretch. New keys from `low` up to, but not including, `high` go into this tile.
template <class Key>
struct LoneTile {
    Stretch<Key> stretch;
    std::uint32_t slice;
    std::uint32_t start;
    Key low;
    Key high;
    Key keys[tileItems];

    __device__ bool isLast() const { return start + tileSize >= stretch.size; }
    __device__ bool isUnused() const { return start > 0 && start >= stretch.size; }
};

/// Does not depend on the update. A slice is read to its full capacity, so that no load has to wait for its size.
template <class Key>
__device__ LoneTile<Key> loadTile(const LoneArrays<Key>& arrays, std::uint32_t held, std::uint32_t slice,
                                  std::uint32_t number)
{
    const bool whole = arrays.slicesIn == nullptr;
    const std::uint32_t readable = whole ? held : sliceCapacity;
    const auto keyAt = [&](std::uint32_t at) {
        return at < readable ? arrays.keysIn[slice * sliceCapacity + at] : endKeyOf<Key>;
    };
    LoneTile<Key> tile;
    tile.stretch.size = held;
    if (!whole) {
        tile.stretch = arrays.slicesIn[slice];
    }
    tile.slice = slice;
    tile.start = number * tileSize;
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        tile.keys[item] = keyAt(tile.start + placeInTile(item));
    }
    const Key first = keyAt(tile.start);
    const Key next = keyAt(tile.start + tileSize);
    tile.low = number == 0 ? tile.stretch.low : first;
    tile.high = tile.isLast() ? tile.stretch.high : next;
    return tile;
}

/// How many places an update moves the start of the tile, and the start of its stretch.
struct Shifts {
    int ofTile;
    int ofStretch;

    template <class Key>
    __device__ void count(const LoneTile<Key>& tile, Key key, int change)
    {
        ofTile += key < tile.low ? change : 0;
        ofStretch += key < tile.stretch.low ? change : 0;
    }
};

/// A run of identical old keys of the station may straddle the start of the tile or of the stretch. Comparing keys with
/// the bound misses the part of the run before the start, so this subtracts that part.
template <class Key>
__device__ void countTiesBefore(const LoneTile<Key>& tile, const Key* keys, const LoneUpdate& update, Shifts& shifts)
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

/// Ends in a barrier. Adds up the threads' shifts in `sum`, which is in shared memory and was 0 at the last barrier.
template <class Key>
__device__ void sumShifts(const LoneTile<Key>& tile, const LoneArrays<Key>& arrays, const LoneUpdate& update,
                          Shifts own, Shifts& sum)
{
    if (threadIdx.x == 0) {
        countTiesBefore(tile, arrays.keysIn + tile.slice * sliceCapacity, update, own);
    }
    addToBlockSum(sum.ofTile, own.ofTile);
    addToBlockSum(sum.ofStretch, own.ofStretch);
    __syncthreads();
}

/// Packs the tile's keys into `kept`, less those of the station, and returns their number. It passes a barrier before
/// it writes them.
template <class Key>
__device__ std::uint32_t keepOtherStations(const LoneTile<Key>& tile, StationId station, Key* kept)
{
    bool keep[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        keep[item] = tile.start + placeInTile(item) < tile.stretch.size && stationOf(tile.keys[item]) != station;
    }
    return packTile(keep, [&](std::uint32_t item, std::uint32_t position) { kept[position] = tile.keys[item]; });
}

/// A block's share of an update's keys, in order. They are all of one station, so only their values are kept.
template <class Key>
struct Share {
    const ValueKeyOf<Key>* values;
    std::uint32_t count;
    StationId station;

    __device__ Key operator[](std::uint32_t i) const { return keyOf<Key>(values[i], station << tagBits); }
};

/// The shared memory for the share of a short update. Sorting in the same place lets a wide tile fit in the 48 KiB that
/// every card gives a block.
template <class Key>
union ShareStorage {
    using Sort = cub::BlockMergeSort<ValueKeyOf<Key>, tileThreads, readingItems>;

    ValueKeyOf<Key> values[maxShortReadings];
    typename Sort::TempStorage sorting;
};

/// Ends in a barrier. A block usually gets a few of an update's keys, but gets all of them if the readings cluster.
template <class Key>
__device__ void sortShare(ShareStorage<Key>& storage, std::uint32_t count)
{
    constexpr std::uint32_t handful = 64;
    constexpr ValueKeyOf<Key> padding = valueKeyOf(endKeyOf<Key>);
    ValueKeyOf<Key>* const values = storage.values;
    if (count > handful) {
        ValueKeyOf<Key> own[readingItems];
        for (std::uint32_t i = 0; i < readingItems; ++i) {
            own[i] = threadIdx.x * readingItems + i < count ? values[threadIdx.x * readingItems + i] : padding;
        }
        __syncthreads();
        using Sort = typename ShareStorage<Key>::Sort;
        Sort(storage.sorting).Sort(own, cuda::std::less<ValueKeyOf<Key>>());
        __syncthreads();
        for (std::uint32_t i = 0; i < readingItems; ++i) {
            values[threadIdx.x * readingItems + i] = own[i];
        }
    } else if (count > 1) {
        const ValueKeyOf<Key> own = threadIdx.x < count ? values[threadIdx.x] : padding;
        const std::uint32_t place = threadIdx.x < count ? placeAmong(values, count, threadIdx.x) : 0;
        __syncthreads();
        if (threadIdx.x < count) {
            values[place] = own;
        }
    }
    __syncthreads();
}

/// The key at `position` of the merge of two sorted arrays, without merging them.
template <class Key>
__device__ Key selectFromMerge(const Key* kept, std::uint32_t keptCount, const Share<Key>& fresh,
                               std::uint32_t position)
{
    std::uint32_t low = position > keptCount ? position - keptCount : 0;
    std::uint32_t high = min(position, fresh.count);
    while (low < high) {
        const std::uint32_t middle = (low + high) / 2;
        if (fresh[middle] < kept[position - 1 - middle]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Key nextFresh = low < fresh.count ? fresh[low] : endKeyOf<Key>;
    const Key nextKept = position - low < keptCount ? kept[position - low] : endKeyOf<Key>;
    return nextFresh < nextKept ? nextFresh : nextKept;
}

/// A kept key never equals a fresh one, because their stations differ.
template <class Key>
__device__ void mergeInto(Key* out, const Key* kept, std::uint32_t keptCount, const Share<Key>& fresh)
{
    // Starts from the last thread, because the first threads were busy finding the answers.
    for (std::uint32_t i = tileThreads - 1 - threadIdx.x; i < fresh.count; i += tileThreads) {
        out[i + countBelow(kept, keptCount, fresh[i])] = fresh[i];
    }
    // A thread's binary searches advance together, so that their loads overlap.
    Key own[tileItems];
    std::uint32_t below[tileItems] = {};
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        own[item] = placeInTile(item) < keptCount ? kept[placeInTile(item)] : 0;
    }
    for (std::uint32_t stride = cuda::std::bit_floor(fresh.count); stride > 0; stride /= 2) {
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            const std::uint32_t next = min(below[item] + stride, fresh.count);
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

__device__ inline void storeOnHost(std::uint64_t& word, std::uint64_t value)
{
    cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).store(value, cuda::memory_order_relaxed);
}

/// Answers first, because the host waits for the answer and not for the merge.
template <class Key>
__device__ void answerAndMerge(const LoneTile<Key>& tile, const LoneArrays<Key>& arrays, const LoneUpdate& update,
                               Shifts shifts, const Key* kept, std::uint32_t keptCount, const Share<Key>& fresh)
{
    const bool whole = arrays.slicesIn == nullptr;
    const std::uint32_t before = tile.stretch.before + shifts.ofStretch;
    const std::uint32_t outStart = tile.start + shifts.ofTile - shifts.ofStretch;
    const std::uint32_t outEnd = outStart + keptCount + fresh.count;
    if (whole ? threadIdx.x < arrays.quantiles.size() : threadIdx.x == tile.slice) {
        const std::uint32_t position = arrays.quantiles.rank(threadIdx.x, update.heldAfter) - before;
        if (position >= outStart && position < outEnd) {
            const Key key = selectFromMerge(kept, keptCount, fresh, position - outStart);
            storeOnHost(arrays.report->answers[threadIdx.x], LoneReport<Key>::answerOf(key, position));
            if (LoneReport<Key>::positionsApart && !whole) {
                storeOnHost(arrays.report->positions[threadIdx.x], position);
            }
        }
    }
    if (!whole && tile.isLast() && threadIdx.x == 0) {
        storeOnHost(arrays.report->sliceSizes[tile.slice], outEnd);
        const std::uint32_t tied = stationOf(tile.stretch.low) == update.station ? 0 : tile.stretch.tiedBefore;
        arrays.slicesOut[tile.slice] = {tile.stretch.low, tile.stretch.high, outEnd, before, tied};
    }

    mergeInto(arrays.keysOut + tile.slice * sliceCapacity + outStart, kept, keptCount, fresh);
}

/// Applies a short update to one tile. The tile's output starts where its input does, plus the station's new readings
/// below the tile's range, minus its old ones. Every block counts these itself, so no block waits for another.
/// loadReadings(ReadingItems&) supplies the new readings.
template <class Key, class LoadReadings>
__device__ void applyToTile(const LoneTile<Key>& tile, const LoneArrays<Key>& arrays, const LoneUpdate& update,
                            LoadReadings loadReadings)
{
    __shared__ Key kept[tileSize];
    __shared__ ShareStorage<Key> share;
    __shared__ std::uint32_t freshCount;
    __shared__ Shifts shifts;
    if (tile.isUnused()) {
        return;
    }
    if (threadIdx.x == 0) {
        freshCount = 0;
        shifts = {};
    }

    // Start loading the station's old readings, and meanwhile remove its keys from the tile.
    const NumberOf<Key>* const oldReadings = arrays.slots + update.oldSlot;
    ReadingItems<Key> old;
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        old[item] = i < update.oldCount ? oldReadings[i] : 0;
    }
    const std::uint32_t keptCount = keepOtherStations(tile, update.station, kept);

    // Count the readings below the tile, and take this block's share of the new ones.
    ReadingItems<Key> readings;
    loadReadings(readings);
    Shifts own{};
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        own.count(tile, makeKey(old[item], update.station), i < update.oldCount ? -1 : 0);
        if (i < update.count) {
            const Key key = makeKey(readings[item], update.station);
            own.count(tile, key, 1);
            if (key >= tile.low && key < tile.high) {
                share.values[atomicAdd(&freshCount, 1)] = valueKeyOf(key);
            }
            if (tile.slice == 0 && tile.start == 0) {
                arrays.slots[update.newSlot + i] = readings[item];
            }
        }
    }
    for (std::uint32_t i = maxShortReadings + threadIdx.x; i < update.oldCount; i += tileThreads) {
        own.count(tile, makeKey(oldReadings[i], update.station), -1);
    }
    sumShifts(tile, arrays, update, own, shifts);
    const Share<Key> fresh{share.values, freshCount, update.station};
    sortShare(share, fresh.count);
    answerAndMerge(tile, arrays, update, shifts, kept, keptCount, fresh);
}

} // namespace tidemark
