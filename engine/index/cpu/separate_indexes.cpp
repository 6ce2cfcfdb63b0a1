#include "engine/index/cpu/separate_indexes.h"

#include "engine/index/batch_counts.h"
#include "engine/index/cpu/small_index.h"

namespace tidemark {

SortedIndex& SeparateIndexes::indexOf(ChannelId channel)
{
    m_indexes.resize(std::max<std::size_t>(m_indexes.size(), channel + 1));
    std::unique_ptr<SortedIndex>& index = m_indexes[channel];
    if (!index) {
        index = std::make_unique<SortedIndex>(
            m_quantiles, [this](const Quantiles& quantiles, Width width) -> std::unique_ptr<SortedArray> {
                if (width == Width::Wide) {
                    return std::make_unique<SmallIndex<double>>(quantiles, m_workers);
                }
                return std::make_unique<SmallIndex<float>>(quantiles, m_workers);
            });
    }
    return *index;
}

void SeparateIndexes::apply(std::span<const ChannelWork> parts)
{
    constexpr std::size_t costOfAnUpdate = 16;
    std::size_t cost = 0;
    for (const ChannelWork& part : parts) {
        checkBatch(part.batch); // A malformed part must change no other.
        cost += readingsIn(part.batch.updates) + costOfAnUpdate * part.batch.updates.size();
        SortedIndex& index = indexOf(part.channel);
        index.findStationMedians(m_findsMedians);
        if (m_readingsAtOnce) {
            index.limitReadingsAtOnce(*m_readingsAtOnce);
        }
    }
    m_workers.forEach(parts.size(), cost,
                      [&](std::size_t i) { m_indexes[parts[i].channel]->apply(parts[i].batch, *parts[i].results); });
}

void SeparateIndexes::clear(ChannelId channel)
{
    if (channel < m_indexes.size()) {
        m_indexes[channel].reset();
    }
}

std::uint32_t SeparateIndexes::size(ChannelId channel) const
{
    return channel < m_indexes.size() && m_indexes[channel] ? m_indexes[channel]->size() : 0;
}

std::vector<double> SeparateIndexes::valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks)
{
    return indexOf(channel).valuesAt(ranks);
}

std::vector<std::uint32_t> SeparateIndexes::countBelow(ChannelId channel, std::span<const double> limits)
{
    return indexOf(channel).countBelow(limits);
}

void SeparateIndexes::finish()
{
    std::size_t held = 0;
    for (ChannelId channel = 0; channel < m_indexes.size(); ++channel) {
        held += size(channel);
    }
    m_workers.forEach(m_indexes.size(), held / 2, [this](std::size_t channel) {
        if (m_indexes[channel]) {
            m_indexes[channel]->finish();
        }
    });
}

Footprint SeparateIndexes::footprint() const
{
    Footprint all;
    for (const std::unique_ptr<SortedIndex>& index : m_indexes) {
        if (index) {
            all += index->footprint();
        }
    }
    return all;
}

} // namespace tidemark
