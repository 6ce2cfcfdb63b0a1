#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

#include <array>
#include <cmath>

namespace tidemark {

/// Samples the distribution of all readings in the index from time to time, between two batches.
class DistributionHistory {
public:
    void indexReplaced();
    /// How many of these steps may be applied before the next sample must be taken. At full speed, as in a warm-up, one
    /// batch could otherwise span most of the plot.
    std::size_t stepsUntilSample(std::span<const Step> waiting);
    /// Notes the extreme readings, since later updates may replace them before the next sample.
    void add(std::span<const Step> steps);
    /// Does nothing if the index has not changed. While the engine is busy, it keeps to a time budget, apart from the
    /// samples that stepsUntilSample() has asked for.
    void sampleIfDue(SortedIndex& index, std::optional<Time> dataClock, bool idle, const Clock& clock);
    void fillSnapshot(const Clock& clock, Snapshot& snapshot);

private:
    static constexpr std::size_t ranks = 129;
    static constexpr std::size_t buckets = 500;
    using Column = std::array<Timeline::Sample, ranks>;

    void sample(SortedIndex& index, Time dataClock, Instant now);

    Timeline m_timeline{ranks, buckets};
    std::shared_ptr<const Distribution> m_latest;
    std::shared_ptr<const Timeline> m_sent;
    /// The extreme readings since the last sample.
    double m_low = HUGE_VAL;
    double m_high = -HUGE_VAL;
    /// Whether the index has changed only through silent steps since it was replaced. It may then be partly loaded.
    bool m_loading = true;
    /// A sample of an index that is loading. It is added to snapshots, but not to m_timeline.
    std::optional<std::pair<Time, Column>> m_provisional;

    std::optional<Time> m_firstTime;
    /// A sample is wanted before the first update after this time.
    Time m_nextSample = Time::min();
    /// The time of the last update that a sample was due before, and when it arrived.
    std::optional<std::pair<Time, Instant>> m_lastDue;
    std::size_t m_readingsSinceSample = 0;
    bool m_sampleWanted = false;
    bool m_outdated = false;
    bool m_unsent = false;
    /// The index stands still meanwhile, so this must stay well below the hundredth that would show in the p99.
    TimeBudget m_samplingBudget{{0.002, std::chrono::milliseconds(5)}};
    TimeBudget m_copyingBudget{{displayTaskShare, std::chrono::milliseconds(100)}};
};

} // namespace tidemark
