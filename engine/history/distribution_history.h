#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/distribution_timeline.h"

#include <cmath>

namespace tidemark {

/// Asks the index.
using TakeDistribution = std::function<Distribution()>;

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
    void sampleIfDue(const TakeDistribution& take, std::optional<Time> dataClock, bool idle, const Clock& clock);
    /// Whether stepsUntilSample() has asked for one.
    bool wantsSample() const { return m_sampleWanted; }

    /// Null before the first sample.
    std::shared_ptr<const Distribution> latest() const { return m_latest; }
    std::shared_ptr<DistributionTimeline> timeline() const { return m_timeline; }

private:
    void sample(const TakeDistribution& take, Time dataClock, Instant now);

    std::shared_ptr<DistributionTimeline> m_timeline = std::make_shared<DistributionTimeline>();
    std::shared_ptr<const Distribution> m_latest;
    /// The extreme readings since the last sample.
    double m_low = HUGE_VAL;
    double m_high = -HUGE_VAL;
    /// Whether the index has changed only through silent steps since it was replaced. It may then be partly loaded.
    bool m_loading = true;

    std::optional<Time> m_firstTime;
    /// A sample is wanted before the first update after this time.
    Time m_nextSample = Time::min();
    /// The time of the last update that a sample was due before, and when it arrived.
    std::optional<std::pair<Time, Instant>> m_lastDue;
    std::size_t m_readingsSinceSample = 0;
    bool m_sampleWanted = false;
    bool m_outdated = false;
    /// The index stands still meanwhile, so this must stay well below the hundredth that would show in the p99.
    TimeBudget m_samplingBudget{{0.002, std::chrono::milliseconds(5)}};
};

} // namespace tidemark
