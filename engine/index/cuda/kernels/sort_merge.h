#pragma once

#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/kernels/fresh_keys.h"

namespace tidemark {

/// CUB's sort and merge for keys, with scratch memory that is kept between calls. A sort and a merge may overlap.
template <class Key>
class SortMerge {
public:
    /// Sorts by value alone and keeps the order of equal values, which takes half the passes of a full sort.
    void sortByValue(FreshKeys<Key> keys, FreshKeys<Key> out, DeviceResources& resources, cudaStream_t stream);

    /// CUB's merge is not stable, which does not matter here, because equal keys are identical.
    void merge(const Key* index, std::uint32_t held, FreshKeys<Key> fresh, Key* out, DeviceResources& resources,
               cudaStream_t stream);

private:
    DeviceArray<std::byte> m_sortScratch;
    DeviceArray<std::byte> m_mergeScratch;
};

} // namespace tidemark
