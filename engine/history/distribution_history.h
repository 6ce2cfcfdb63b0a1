#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

#include <cmath>

namespace tidemark {

/// Samples the distribution of all readings in the index from time to time, between two batches.
class DistributionHistory {
public:
    void indexReplaced();
    /// Notes the batch's extreme readings, since later updates may replace them before the next sample.
    void add(const AppliedBatch& applied);
    /// Does nothing if the index has not changed, or if the engine is busy and the time budget is used up.
    void sampleIfDue(SortedIndex& index, std::optional<Time> dataClock, bool idle, const Clock& clock);
    void fillSnapshot(const Clock& clock, Snapshot& snapshot);

private:
    static constexpr std::size_t ranks = 129;
    static constexpr std::size_t buckets = 500;

    void sample(SortedIndex& index, Time dataClock, Instant now);

    Timeline m_timeline{ranks, buckets};
    std::shared_ptr<const Distribution> m_latest;
    std::shared_ptr<const Timeline> m_sent;
    /// The extreme readings since the last sample.
    float m_low = HUGE_VALF;
    float m_high = -HUGE_VALF;
    bool m_outdated = false;
    bool m_unsent = false;
    TimeBudget m_samplingBudget{{displayTaskShare, std::chrono::milliseconds(5)}};
    TimeBudget m_copyingBudget{{displayTaskShare, std::chrono::milliseconds(100)}};
};

} // namespace tidemark
