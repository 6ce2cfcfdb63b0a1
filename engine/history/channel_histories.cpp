#include "engine/history/channel_histories.h"

namespace tidemark {

void ChannelHistory::add(const AppliedBatch& applied)
{
    std::size_t first = 0;
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        if (applied.steps[i].marks.restartsClock) {
            first = i;
            history.startOver();
            clearPredictionsAndVectors();
        }
    }
    history.add(applied, first);
    predictions.add(applied, first);
    if (vectors) {
        vectors->add(applied, first);
    }
}

void ChannelHistory::clearPredictionsAndVectors()
{
    predictions.clear();
    if (vectors) {
        vectors->clear();
    }
}

std::shared_ptr<const Timeline> ChannelHistory::sharedQuantiles(const Clock& clock)
{
    std::shared_ptr<const Timeline> copy = m_copy.lock();
    const auto renew = [&] {
        m_copy = copy = std::make_shared<Timeline>(history.copyQuantiles(clock.now()));
        m_revisionCopied = history.revision();
    };
    if (!copy) {
        renew();
    } else if (m_revisionCopied != history.revision()) {
        m_copying.runIfDue(clock, renew);
    }
    return copy;
}

ChannelHistory& ChannelHistories::of(const HistoryChannel& channel)
{
    constexpr std::size_t variablesWithVectors = 8;
    const auto [place, isNew] = m_channels.try_emplace(channel.id, m_quantiles, channel.isGroup);
    ChannelHistory& own = place->second;
    if (isNew) {
        own.history.setThinning(m_thinning, {});
        own.predictions.setThinning(m_thinning, {});
        if (!channel.isGroup && m_variables++ <= variablesWithVectors) { // Channel 0 may be unused.
            own.vectors = std::make_unique<VectorHistory>();
        }
    }
    return own;
}

void ChannelHistories::clear()
{
    *this = ChannelHistories(m_quantiles);
}

void ChannelHistories::setThinning(std::size_t thinning, Instant now)
{
    m_thinning = thinning;
    for (auto& [channel, own] : m_channels) {
        own.history.setThinning(thinning, now);
        own.predictions.setThinning(thinning, now);
    }
}

std::size_t ChannelHistories::bytes() const
{
    std::size_t all = 0;
    for (const auto& [channel, own] : m_channels) {
        all += own.history.bytes() + own.predictions.bytes();
    }
    return all;
}

} // namespace tidemark
