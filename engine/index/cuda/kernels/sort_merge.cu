#include "engine/index/cuda/kernels/sort_merge.h"

#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>

namespace tidemark {

template <class Key>
void SortMerge<Key>::sortByValue(const Key* keys, Key* out, std::uint32_t count, DeviceResources& resources,
                                 cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, out, count, valueShiftOf<Key>, 8 * sizeof(Key),
                                             stream));
    };
    sort(nullptr);
    sort(m_sortScratch.prepare(bytes, resources));
}

template <class Key>
void SortMerge<Key>::merge(const Key* first, std::uint32_t firstCount, const Key* second, std::uint32_t secondCount,
                           Key* out, DeviceResources& resources, cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto merge = [&](void* scratch) {
        check(cub::DeviceMerge::MergeKeys(scratch, bytes, first, firstCount, second, secondCount, out,
                                          cuda::std::less<Key>(), stream));
    };
    merge(nullptr);
    merge(m_mergeScratch.prepare(bytes, resources));
}

template class SortMerge<EntryKey>;
template class SortMerge<WideKey>;

} // namespace tidemark
