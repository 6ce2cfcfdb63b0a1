#include "engine/pipeline/channels/index_set.h"

namespace tidemark {

IndexSet::IndexSet(const Backend& backend, const Quantiles& quantiles, std::optional<std::size_t> readingsAtOnce)
    : m_backend(backend), m_quantiles(quantiles), m_readingsAtOnce(readingsAtOnce)
{
}

std::unique_ptr<SortedIndex> IndexSet::create() const
{
    std::unique_ptr<SortedIndex> index = m_backend.createIndex(m_quantiles);
    if (m_readingsAtOnce) {
        index->limitReadingsAtOnce(*m_readingsAtOnce);
    }
    return index;
}

SortedIndex& IndexSet::ownOf(ChannelId channel)
{
    std::unique_ptr<SortedIndex>& index = channel == 0 ? m_first : m_own[channel];
    if (!index) {
        index = create();
    }
    return *index;
}

ChannelIndex& IndexSet::shared()
{
    if (!m_shared) {
        m_shared = m_backend.createChannelIndex(m_quantiles);
        if (m_readingsAtOnce) {
            m_shared->limitReadingsAtOnce(*m_readingsAtOnce);
        }
    }
    return *m_shared;
}

ReadingBuffer IndexSet::load(const Channel& channel)
{
    m_own.erase(channel.id);
    if (m_shared) {
        m_shared->clear(channel.id);
    }
    if (channel.hasOwnIndex()) {
        return channel.fleet.fill(ownOf(channel.id));
    }
    return channel.fleet.fill(m_quantiles.size(), [&](const Batch& batch, Results& results) {
        shared().apply(std::array{ChannelWork{channel.id, batch, &results}});
    });
}

std::vector<Entry> IndexSet::entriesOf(const Channel& channel)
{
    if (channel.hasOwnIndex()) {
        return ownOf(channel.id).entries();
    }
    SortedColumns columns;
    shared().copyTo(channel.id, columns);
    return columns.entries();
}

Distribution IndexSet::distributionOf(const Channel& channel)
{
    return channel.hasOwnIndex() ? tidemark::distributionOf(ownOf(channel.id))
                                 : tidemark::distributionOf(shared(), channel.id, channel.fleet.width());
}

void IndexSet::finish()
{
    m_first->finish();
    for (const auto& [channel, index] : m_own) {
        if (index) {
            index->finish();
        }
    }
    if (m_shared) {
        m_shared->finish();
    }
}

Footprint IndexSet::footprint() const
{
    Footprint all = m_first->footprint();
    for (const auto& [channel, index] : m_own) {
        all += index ? index->footprint() : Footprint();
    }
    return all += m_shared ? m_shared->footprint() : Footprint();
}

} // namespace tidemark
