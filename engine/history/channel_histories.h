#pragma once

#include "engine/history/history.h"
#include "engine/history/prediction_history.h"
#include "engine/history/vector_history.h"

#include <unordered_map>

namespace tidemark {

/// A channel as the history knows it.
struct HistoryChannel {
    ChannelId id = 0;
    bool isGroup = false;
};

/// What is kept of one channel's results.
class ChannelHistory {
public:
    ChannelHistory(std::size_t quantiles, bool isGroup) : history(quantiles, !isGroup) {}

    void add(const AppliedBatch& applied);
    void clearPredictionsAndVectors();
    /// A copy of the quantiles. An earlier one is used again while they have not changed, or no new one is due.
    std::shared_ptr<const Timeline> sharedQuantiles(const Clock& clock);

    History history;
    PredictionHistory predictions;
    /// A group has none, and a variable after the first few has none until it is shown.
    std::unique_ptr<VectorHistory> vectors;

private:
    /// It lasts for as long as the window holds it.
    std::weak_ptr<const Timeline> m_copy;
    std::uint64_t m_revisionCopied = 0;
    TimeBudget m_copying{{.share = displayTaskShare, .longestPeriod = std::chrono::milliseconds(200)}};
};

/// The ChannelHistory of each channel. One is made when it is first asked for.
class ChannelHistories {
public:
    explicit ChannelHistories(std::size_t quantiles) : m_quantiles(quantiles) {}

    ChannelHistory& of(const HistoryChannel& channel);
    std::size_t size() const { return m_channels.size(); }
    void clear();

    /// See thinned().
    std::size_t thinning() const { return m_thinning; }
    void setThinning(std::size_t thinning, Instant now);
    std::size_t bytes() const;

private:
    std::size_t m_quantiles;
    std::size_t m_thinning = 1;
    std::size_t m_variables = 0;
    std::unordered_map<ChannelId, ChannelHistory> m_channels;
};

} // namespace tidemark
