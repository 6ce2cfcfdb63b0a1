#include "engine/bench/channels/channel_method.h"

#include "engine/bench/measure.h"

#include <algorithm>

namespace tidemark {

ChannelMethod::ChannelMethod(std::unique_ptr<ChannelIndex> index, const Workload& workload,
                             const ChannelWorkload& spread, std::size_t batchSize)
    : m_index(std::move(index)), m_workload(workload), m_spread(spread), m_batchSize(batchSize),
      m_batches((workload.cycle.size() + batchSize - 1) / batchSize)
{
    Results ignored;
    for (ChannelId id = 0; id < spread.channels.size(); ++id) {
        const ChannelWorkload::Channel& channel = spread.channels[id];
        m_index->apply(std::array{ChannelWork{id, workload.batch(channel.start), &ignored}});
        for (auto first = channel.places.begin(); first != channel.places.end();) {
            const std::size_t batch = *first / batchSize;
            const auto last = std::lower_bound(first, channel.places.end(), (batch + 1) * batchSize);
            const auto updates = std::span(channel.cycle).subspan(first - channel.places.begin(), last - first);
            m_batches[batch].push_back({id, workload.batch(updates)});
            first = last;
        }
    }
}

void ChannelMethod::apply(const Batch& batch, Results& results)
{
    m_waiting.resize(std::max(m_waiting.size(), m_applied + 1));
    Applied& applied = m_waiting[m_applied++];
    applied.batch = static_cast<std::size_t>(batch.updates.data() - m_workload.cycle.data()) / m_batchSize;
    std::vector<ChannelWork>& parts = m_batches[applied.batch];
    applied.results.resize(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i].results = &applied.results[i];
    }
    m_index->apply(parts);
    results.counts.resize(batch.updates.size());
}

void ChannelMethod::gather(Results& results)
{
    Applied& applied = m_waiting[m_gathered++];
    results.width = m_spread.expected.width;
    results.values.resize(results.counts.size() * results.width, m_workload.readings.width());
    std::ranges::fill(results.counts, 0);
    for (std::size_t i = 0; const ChannelWork& part : m_batches[applied.batch]) {
        const ChannelWorkload::Channel& channel = m_spread.channels[part.channel];
        const std::span<const UpdateHeader> updates = part.batch.updates;
        const auto places = std::span(channel.places).subspan(updates.data() - channel.cycle.data(), updates.size());
        putInRows(applied.results[i], part.channel, places, applied.batch * m_batchSize, results);
        markUnwritten(applied.results[i++].values);
    }
    if (m_gathered == m_applied) {
        m_gathered = m_applied = 0;
    }
}

} // namespace tidemark
