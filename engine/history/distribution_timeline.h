#pragma once

#include "engine/core/time_budget.h"
#include "engine/history/snapshot.h"

#include <array>
#include <mutex>

namespace tidemark {

/// The samples of the distribution over time. The engine thread adds them, and another thread makes the copies, which
/// take far longer. The two seldom meet.
class DistributionTimeline {
public:
    static constexpr std::size_t ranks = 129;
    using Column = std::array<Timeline::Sample, ranks>;

    /// A provisional column is in the copies until the next is added, and is not kept.
    void add(Time time, const Column& column, bool isProvisional, Instant now);
    /// Returns an earlier copy if no new one is due, and null if there is none yet.
    std::shared_ptr<const Timeline> copy(const Clock& clock);
    /// See thinned().
    void setThinning(std::size_t thinning, Instant now);
    std::size_t bytes();

private:
    static constexpr std::size_t buckets = 500;

    std::mutex m_mutex;
    Timeline m_timeline{ranks, buckets};
    std::optional<std::pair<Time, std::vector<Timeline::Sample>>> m_provisional;
    std::shared_ptr<const Timeline> m_copy;
    bool m_copyIsOutdated = false;
    TimeBudget m_copyingBudget{{displayTaskShare, std::chrono::milliseconds(100)}};
};

} // namespace tidemark
