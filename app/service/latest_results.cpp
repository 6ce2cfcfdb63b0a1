#include "app/service/latest_results.h"

namespace tidemark {

void LatestResults::applied(const AppliedBatch& applied)
{
    const std::scoped_lock lock(m_mutex);
    m_found.clear();
    for (std::size_t i = applied.steps.size(); i-- > 0 && (m_found.empty() || !applied.places.empty());) {
        const ChannelId channel = applied.channelOf(i);
        m_found.resize(std::max<std::size_t>(m_found.size(), channel + 1));
        if (!m_found[channel]) {
            m_found[channel] = true;
            m_quantiles[applied.channelNameOf(i)] = applied.results.quantiles(i).values();
        }
    }
}

void LatestResults::fleetReplaced()
{
    const std::scoped_lock lock(m_mutex);
    m_quantiles.clear();
}

LatestResults::ByChannel LatestResults::quantiles() const
{
    const std::scoped_lock lock(m_mutex);
    return m_quantiles;
}

} // namespace tidemark
