#pragma once

#include "cuda_handles.h"
#include "entry_key.h"

namespace tidemark {

/// CUB's sort and merge for keys, with scratch memory that is kept between calls.
class SortMerge {
public:
    /// Sorts by value alone and keeps the order of equal values, which takes half the passes of a full sort.
    /// Both arrays are overwritten; the result is in the one returned.
    const EntryKey* sortByValue(EntryKey* keys, EntryKey* other, std::uint32_t count, Footprint& footprint,
                                cudaStream_t stream);

    /// CUB's merge is not stable, which cannot show here: equal keys are identical.
    void merge(const EntryKey* first, std::uint32_t firstCount, const EntryKey* second, std::uint32_t secondCount,
               EntryKey* out, Footprint& footprint, cudaStream_t stream);

private:
    DeviceArray<std::byte> m_scratch;
};

} // namespace tidemark
