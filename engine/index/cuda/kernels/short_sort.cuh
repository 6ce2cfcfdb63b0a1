#pragma once

#include "engine/index/cuda/kernels/tile.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cuda/std/functional>

namespace tidemark {

/// The block reads up to maxShortReadings readings once, copies them to `slot` unless that is null, and sorts them.
/// Item i of a thread's `values` then has rank threadIdx.x * readingItems + i.
template <class Key>
__device__ void fetchSorted(const NumberOf<Key>* from, std::uint32_t count, NumberOf<Key>* slot,
                            ValueKeyOf<Key> (&values)[readingItems])
{
    using Sort = cub::BlockMergeSort<ValueKeyOf<Key>, tileThreads, readingItems>;
    __shared__ typename Sort::TempStorage storage;
    NumberOf<Key> readings[readingItems];
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        readings[item] = i < count ? from[i] : 0;
    }
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
        values[item] = valueKeyOf(i < count ? makeKey(readings[item], 0) : endKeyOf<Key>);
        if (i < count && slot != nullptr) {
            slot[i] = readings[item];
        }
    }
    Sort(storage).Sort(values, cuda::std::less<ValueKeyOf<Key>>());
}

} // namespace tidemark
