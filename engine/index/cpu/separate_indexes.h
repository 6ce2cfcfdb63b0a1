#pragma once

#include "engine/index/channel_index.h"
#include "engine/index/cpu/workers.h"

namespace tidemark {

/// The CPU's ChannelIndex: a SortedIndex for each channel that has been used. The parts of a batch run in parallel.
class SeparateIndexes final : public ChannelIndex {
public:
    SeparateIndexes(const Quantiles& quantiles, Workers workers) : m_quantiles(quantiles), m_workers(std::move(workers))
    {
    }

    void apply(std::span<const ChannelWork> parts) override;
    void clear(ChannelId channel) override;

    std::uint32_t size(ChannelId channel) const override;
    void copyTo(ChannelId channel, SortedColumns& columns) override { indexOf(channel).copyTo(columns); }
    std::vector<double> valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks) override;
    std::vector<std::uint32_t> countBelow(ChannelId channel, std::span<const double> limits) override;
    void findStationMedians(bool on) override { m_findsMedians = on; }
    void limitReadingsAtOnce(std::size_t readings) override { m_readingsAtOnce = readings; }
    void finish() override;
    Footprint footprint() const override;

private:
    SortedIndex& indexOf(ChannelId channel);

    Quantiles m_quantiles;
    Workers m_workers;
    /// Null for a channel that has not been used.
    std::vector<std::unique_ptr<SortedIndex>> m_indexes;
    bool m_findsMedians = false;
    std::optional<std::size_t> m_readingsAtOnce;
};

} // namespace tidemark
