#pragma once

#include "engine/bench/channels/channel_workload.h"
#include "engine/bench/method.h"

namespace tidemark {

/// A ChannelIndex on a workload that is spread over channels. The batches are divided into parts beforehand, so the
/// cycle must be played from its start, in batches of the size given here.
class ChannelMethod final : public Method {
public:
    /// The workloads must outlive it.
    ChannelMethod(std::unique_ptr<ChannelIndex> index, const Workload& workload, const ChannelWorkload& spread,
                  std::size_t batchSize);

    void apply(const Batch& batch, Results& results) override;
    void gather(Results& results) override;
    void finish() override { m_index->finish(); }
    Footprint footprint() const { return m_index->footprint(); }

private:
    struct Applied {
        std::size_t batch = 0;
        /// One for each part.
        std::vector<Results> results;
    };

    std::unique_ptr<ChannelIndex> m_index;
    const Workload& m_workload;
    const ChannelWorkload& m_spread;
    std::size_t m_batchSize;
    /// The parts of each batch of the cycle.
    std::vector<std::vector<ChannelWork>> m_batches;
    /// Those from m_gathered up to m_applied wait to be gathered. The others only keep their memory.
    std::vector<Applied> m_waiting;
    std::size_t m_gathered = 0;
    std::size_t m_applied = 0;
};

} // namespace tidemark
