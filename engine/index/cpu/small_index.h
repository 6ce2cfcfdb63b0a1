#pragma once

#include "engine/index/cpu/workers.h"
#include "engine/index/sorted_array.h"

#include <vector>

namespace tidemark {

/// One sorted vector that each update edits in place, which needs next to no memory beyond the keys. Once it holds so
/// many that this is slow, it hands them to a CpuIndex for good. It serves no predictor.
template <class Number>
class SmallIndex final : public SortedArray {
public:
    SmallIndex(const Quantiles& quantiles, Workers workers) : SortedArray(quantiles), m_workers(std::move(workers)) {}

    bool prefersWholeWindows(const IndexWork& /*work*/) const override { return !m_large; }
    void copyTo(SortedColumns& columns) override;
    std::vector<double> valuesAt(std::span<const std::uint32_t> ranks) override;
    std::vector<std::uint32_t> countBelow(Readings limits) override;
    void finish() override;
    Footprint footprint() const override;

private:
    using Key = KeyOf<Number>;

    TransferShares run(const IndexWork& work) override;
    void copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations) override;
    void handOver(std::size_t stations);
    void replaceOne(Key old, Key fresh);
    Key replaceAll(StationId station, std::uint32_t replaced, std::span<const Number> readings);

    Workers m_workers;
    std::vector<Key> m_keys;
    /// The median of each station's readings. For a station with one reading, it finds that without a walk.
    std::vector<ValueKeyOf<Key>> m_medians;
    std::unique_ptr<SortedArray> m_large;
};

} // namespace tidemark
