#include "engine/index/cuda/kernels/sort_merge.h"

#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace tidemark {
namespace {

cudaError_t radixSort(void* scratch, std::size_t& bytes, FreshKeys<EntryKey> keys, FreshKeys<EntryKey> out,
                      cudaStream_t stream)
{
    const EntryKey* const in = keys.room;
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out.room, keys.count, valueShiftOf<EntryKey>, 64, stream);
}

cudaError_t radixSort(void* scratch, std::size_t& bytes, FreshKeys<WideKey> keys, FreshKeys<WideKey> out,
                      cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.values(), out.values(), keys.stations(), out.stations(),
                                           keys.count, 0, 64, stream);
}

const EntryKey* iteratorOver(FreshKeys<EntryKey> keys)
{
    return keys.room;
}

auto iteratorOver(FreshKeys<WideKey> keys)
{
    return thrust::make_transform_iterator(thrust::make_counting_iterator(0U), keys);
}

} // namespace

template <class Key>
void SortMerge<Key>::sortByValue(FreshKeys<Key> keys, FreshKeys<Key> out, DeviceResources& resources,
                                 cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) { check(radixSort(scratch, bytes, keys, out, stream)); };
    sort(nullptr);
    sort(m_sortScratch.prepare(bytes, resources));
}

template <class Key>
void SortMerge<Key>::merge(const Key* index, std::uint32_t held, FreshKeys<Key> fresh, Key* out,
                           DeviceResources& resources, cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto merge = [&](void* scratch) {
        check(cub::DeviceMerge::MergeKeys(scratch, bytes, index, held, iteratorOver(fresh), fresh.count, out,
                                          cuda::std::less<Key>(), stream));
    };
    merge(nullptr);
    merge(m_mergeScratch.prepare(bytes, resources));
}

template class SortMerge<EntryKey>;
template class SortMerge<WideKey>;

} // namespace tidemark
