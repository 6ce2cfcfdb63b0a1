#pragma once

#include "engine/history/distribution_history.h"

#include <deque>
#include <unordered_map>

namespace tidemark {

/// Asks the index.
using TakeDistributionOf = std::function<Distribution(ChannelId)>;

/// The DistributionHistory of each channel. Those that are not shown share one time budget, and take turns.
class ChannelDistributions {
public:
    DistributionHistory& of(ChannelId channel) { return m_channels[channel].history; }
    /// `dataClock` is the channel's after the steps.
    void add(ChannelId channel, std::span<const Step> steps, std::optional<Time> dataClock);
    void indexReplaced(ChannelId channel, std::optional<Time> dataClock);
    void clear() { *this = {}; }
    void sampleIfDue(ChannelId shown, const TakeDistributionOf& take, bool idle, const Clock& clock);

    /// See thinned().
    void setThinning(std::size_t thinning, Instant now);
    std::size_t bytes() const;

private:
    struct Entry {
        DistributionHistory history;
        std::optional<Time> dataClock;
        bool isWaiting = false;
    };

    void noteChange(ChannelId channel, Entry& entry, std::optional<Time> dataClock);

    std::unordered_map<ChannelId, Entry> m_channels;
    /// The channels that have changed since their last turn.
    std::deque<ChannelId> m_waiting;
    TimeBudget m_othersBudget{{.share = 0.003}};
};

} // namespace tidemark
