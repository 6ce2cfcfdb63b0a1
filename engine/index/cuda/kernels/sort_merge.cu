#include "engine/index/cuda/kernels/sort_merge.h"

#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>

namespace tidemark {

void SortMerge::sortByValue(const EntryKey* keys, EntryKey* out, std::uint32_t count, DeviceResources& resources,
                            cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, out, count, valueShift, 64, stream));
    };
    sort(nullptr);
    sort(m_sortScratch.prepare(bytes, resources));
}

void SortMerge::merge(const EntryKey* first, std::uint32_t firstCount, const EntryKey* second,
                      std::uint32_t secondCount, EntryKey* out, DeviceResources& resources, cudaStream_t stream)
{
    std::size_t bytes = 0;
    const auto merge = [&](void* scratch) {
        check(cub::DeviceMerge::MergeKeys(scratch, bytes, first, firstCount, second, secondCount, out,
                                          cuda::std::less<EntryKey>(), stream));
    };
    merge(nullptr);
    merge(m_mergeScratch.prepare(bytes, resources));
}

} // namespace tidemark
