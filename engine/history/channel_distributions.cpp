#include "engine/history/channel_distributions.h"

#include <utility>

namespace tidemark {

void ChannelDistributions::add(ChannelId channel, std::span<const Step> steps, std::optional<Time> dataClock)
{
    Entry& entry = m_channels[channel];
    entry.history.add(steps);
    noteChange(channel, entry, dataClock);
}

void ChannelDistributions::indexReplaced(ChannelId channel, std::optional<Time> dataClock)
{
    Entry& entry = m_channels[channel];
    if (!dataClock) {
        entry.history = {};
    }
    entry.history.indexReplaced();
    noteChange(channel, entry, dataClock);
}

void ChannelDistributions::noteChange(ChannelId channel, Entry& entry, std::optional<Time> dataClock)
{
    entry.dataClock = dataClock;
    if (!std::exchange(entry.isWaiting, true)) {
        m_waiting.push_back(channel);
    }
}

void ChannelDistributions::sampleIfDue(ChannelId shown, const TakeDistributionOf& take, bool idle, const Clock& clock)
{
    const auto sample = [&](ChannelId channel, bool atOnce) {
        Entry& entry = m_channels[channel];
        entry.history.sampleIfDue([&take, channel] { return take(channel); }, entry.dataClock, atOnce, clock);
    };
    sample(shown, idle);
    if (m_waiting.empty() || (m_waiting.size() == 1 && m_waiting.front() == shown)) {
        return;
    }
    m_othersBudget.runIfDue(clock, [&] {
        constexpr int turnsAtOnce = 4;
        for (int turn = 0; turn < turnsAtOnce && !m_waiting.empty(); ++turn) {
            const ChannelId channel = m_waiting.front();
            m_waiting.pop_front();
            m_channels[channel].isWaiting = false;
            sample(channel, channel != shown);
        }
    });
}

void ChannelDistributions::setThinning(std::size_t thinning, Instant now)
{
    for (const auto& [channel, entry] : m_channels) {
        entry.history.timeline()->setThinning(thinning, now);
    }
}

std::size_t ChannelDistributions::bytes() const
{
    std::size_t all = 0;
    for (const auto& [channel, entry] : m_channels) {
        all += entry.history.timeline()->bytes();
    }
    return all;
}

} // namespace tidemark
