#pragma once

// The two steps of a merge sort, each as the work of one block. Equal keys are identical, so their order is of no
// concern.

#include "engine/index/cuda/kernels/tile.cuh"

namespace tidemark {

/// A tile of keys in shared memory. A gap after each thread's items puts those of a warp's threads in different banks.
template <class Key>
struct SharedTile {
    Key keys[tileSize + tileThreads];

    __device__ Key& operator[](std::uint32_t at) { return keys[at + at / tileItems]; }

    /// Sets every place to keyAt(place).
    template <class KeyAt>
    __device__ void fill(KeyAt keyAt)
    {
        Key own[tileItems];
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            own[item] = keyAt(item * tileThreads + threadIdx.x);
        }
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            (*this)[item * tileThreads + threadIdx.x] = own[item];
        }
        __syncthreads();
    }

    /// Once all threads are done with the tile, each puts its items at its own consecutive places.
    __device__ void replace(const Key (&own)[tileItems])
    {
        __syncthreads();
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            (*this)[threadIdx.x * tileItems + item] = own[item];
        }
        __syncthreads();
    }

    /// Merges the runs on both sides of `middle`. Each thread finds where its share of the output starts in the two,
    /// and goes on from there.
    __device__ void mergeRuns(std::uint32_t first, std::uint32_t middle, std::uint32_t end)
    {
        const std::uint32_t skipped = min(threadIdx.x * tileItems, end) - first;
        std::uint32_t low = skipped - min(skipped, end - middle);
        for (std::uint32_t high = min(skipped, middle - first); low < high;) {
            const std::uint32_t probe = (low + high) / 2;
            if ((*this)[first + probe] <= (*this)[middle + skipped - 1 - probe]) {
                low = probe + 1;
            } else {
                high = probe;
            }
        }

        std::uint32_t left = first + low;
        std::uint32_t right = middle + skipped - low;
        Key leftKey = keyBefore(left, middle);
        Key rightKey = keyBefore(right, end);
        Key own[tileItems];
#pragma unroll
        for (std::uint32_t item = 0; item < tileItems; ++item) {
            const bool fromLeft = leftKey <= rightKey;
            own[item] = fromLeft ? leftKey : rightKey;
            left += fromLeft;
            right += !fromLeft;
            const Key next = keyBefore(fromLeft ? left : right, fromLeft ? middle : end);
            leftKey = fromLeft ? next : leftKey;
            rightKey = fromLeft ? rightKey : next;
        }
        replace(own);
    }

    __device__ void store(Key* out, std::uint32_t count)
    {
#pragma unroll
        for (std::uint32_t item = 0, at = threadIdx.x; item < tileItems; ++item, at += tileThreads) {
            if (at < count) {
                out[at] = (*this)[at];
            }
        }
    }

private:
    __device__ Key keyBefore(std::uint32_t at, std::uint32_t end) { return at < end ? (*this)[at] : endKeyOf<Key>; }
};

/// An odd-even transposition sort, which stays in registers.
template <class Key>
__device__ void sortItems(Key (&own)[tileItems])
{
#pragma unroll
    for (std::uint32_t round = 0; round < tileItems; ++round) {
#pragma unroll
        for (std::uint32_t item = round % 2; item + 1 < tileItems; item += 2) {
            const Key left = own[item];
            const Key right = own[item + 1];
            own[item] = left < right ? left : right;
            own[item + 1] = left < right ? right : left;
        }
    }
}

/// Sorts keyAt(0) to keyAt(count - 1), which are at most a tile, into `out`.
template <class Key, class KeyAt>
__device__ void sortTile(KeyAt keyAt, std::uint32_t count, Key* out)
{
    __shared__ SharedTile<Key> tile;
    tile.fill([&](std::uint32_t at) { return at < count ? keyAt(at) : endKeyOf<Key>; });
    Key own[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        own[item] = tile[threadIdx.x * tileItems + item];
    }
    sortItems(own);
    tile.replace(own);
    for (std::uint32_t run = tileItems; run < count; run *= 2) {
        const std::uint32_t first = threadIdx.x * tileItems & ~(2 * run - 1);
        tile.mergeRuns(first, first + run, first + 2 * run);
    }
    tile.store(out, count);
}

template <class Key>
struct SortedRun {
    const Key* keys;
    std::uint32_t count;
};

/// How many of the first `places` keys of the merge come from the left run. A warp tries 32 answers at a time.
template <class Key>
__device__ std::uint32_t takenFromLeft(SortedRun<Key> left, SortedRun<Key> right, std::uint32_t places)
{
    const Warp warp = thisWarp();
    std::uint32_t low = places - min(places, right.count);
    for (std::uint32_t high = min(places, left.count); low < high;) {
        const std::uint32_t step = (high - low + warpThreads - 1) / warpThreads;
        const std::uint32_t probe = low + (warp.thread_rank() + 1) * step - 1;
        low += step * __popc(warp.ballot(probe < high && left.keys[probe] <= right.keys[places - 1 - probe]));
        high = min(high, low + step - 1);
    }
    return low;
}

/// Writes the tile of the runs' merge that starts at place `first` of `out`.
template <class Key>
__device__ void mergeTile(SortedRun<Key> left, SortedRun<Key> right, std::uint32_t first, Key* out)
{
    __shared__ SharedTile<Key> tile;
    __shared__ std::uint32_t leftBounds[2];
    const std::uint32_t count = min(tileSize, left.count + right.count - first);
    if (const std::uint32_t bound = threadIdx.x / warpThreads; bound < 2) {
        const std::uint32_t taken = takenFromLeft(left, right, first + bound * count);
        if (threadIdx.x % warpThreads == 0) {
            leftBounds[bound] = taken;
        }
    }
    __syncthreads();

    const std::uint32_t middle = leftBounds[1] - leftBounds[0];
    const Key* const leftKeys = left.keys + leftBounds[0];
    const Key* const rightKeys = right.keys + (first - leftBounds[0]);
    tile.fill([&](std::uint32_t at) {
        return at < count ? *(at < middle ? leftKeys + at : rightKeys + (at - middle)) : endKeyOf<Key>;
    });
    tile.mergeRuns(0, middle, count);
    tile.store(out + first, count);
}

} // namespace tidemark
