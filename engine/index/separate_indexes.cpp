#include "engine/index/separate_indexes.h"

namespace tidemark {

SortedIndex& SeparateIndexes::indexOf(ChannelId channel)
{
    m_indexes.resize(std::max<std::size_t>(m_indexes.size(), channel + 1));
    std::unique_ptr<SortedIndex>& index = m_indexes[channel];
    if (!index) {
        index = m_createIndex();
    }
    return *index;
}

void SeparateIndexes::apply(std::span<const ChannelWork> parts)
{
    for (const ChannelWork& part : parts) {
        SortedIndex& index = indexOf(part.channel);
        index.findStationMedians(m_findsMedians);
        if (m_readingsAtOnce) {
            index.limitReadingsAtOnce(*m_readingsAtOnce);
        }
        index.apply(part.batch, *part.results);
    }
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
    for (const std::unique_ptr<SortedIndex>& index : m_indexes) {
        if (index) {
            index->finish();
        }
    }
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
