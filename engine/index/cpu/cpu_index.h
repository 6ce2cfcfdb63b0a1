#pragma once

#include "cpu_batch_pass.h"
#include "key_array.h"
#include "sorted_index.h"

#include <hwy/contrib/sort/vqsort.h>

namespace tidemark {

class CpuIndex final : public SortedIndex {
public:
    explicit CpuIndex(const Quantiles& quantiles);

    std::vector<Entry> entries() override;
    Footprint footprint() const override { return m_footprint; }

private:
    TransferShares run(const IndexWork& work) override;
    void applyLone(const IndexWork& work);
    void applyPass(const IndexWork& work);
    std::span<const EntryKey> sortFresh(const Batch& batch, bool tagged);

    Footprint m_footprint;
    KeyArray m_keys;
    KeyArray m_spare;
    KeyArray m_fresh;
    hwy::Sorter m_sort;
    CpuBatchPass m_pass;
};

} // namespace tidemark
