#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

#include <cmath>

namespace tidemark {

/// Looks at the whole index now and then, between two batches.
class DistributionHistory {
public:
    void indexReplaced();
    /// Notes the extremes of its readings, which may be gone by the next look.
    void add(const AppliedBatch& applied);
    /// Does nothing if the index is as it was, or if it is too soon and the engine is not idle.
    void look(SortedIndex& index, std::optional<Time> dataClock, bool idle, const Clock& clock);
    void describe(const Clock& clock, Snapshot& snapshot);

private:
    static constexpr std::size_t ranks = 129;
    static constexpr std::size_t buckets = 500;

    void take(SortedIndex& index, Time dataClock, Instant now);

    Timeline m_timeline{ranks, buckets};
    std::shared_ptr<const Distribution> m_latest;
    std::shared_ptr<const Timeline> m_sent;
    /// Since the last look.
    float m_low = HUGE_VALF;
    float m_high = -HUGE_VALF;
    bool m_outdated = false;
    bool m_unsent = false;
    TimeBudget m_looking{{displayTaskShare, std::chrono::milliseconds(5)}};
    TimeBudget m_sending{{displayTaskShare, std::chrono::milliseconds(100)}};
};

} // namespace tidemark
