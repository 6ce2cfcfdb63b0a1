#include "engine/history/distribution_history.h"

#include <array>
#include <utility>

namespace tidemark {

void DistributionHistory::indexReplaced()
{
    m_low = HUGE_VALF;
    m_high = -HUGE_VALF;
    m_outdated = true;
}

void DistributionHistory::add(const AppliedBatch& applied)
{
    for (const Step& step : applied.steps) {
        if (step.isUpdateOrWarmUp()) {
            // An empty update has NaN extremes, which std::min and std::max ignore here.
            m_low = std::min(m_low, step.summary.low);
            m_high = std::max(m_high, step.summary.high);
        }
    }
    m_outdated = true;
}

void DistributionHistory::sampleIfDue(SortedIndex& index, std::optional<Time> dataClock, bool idle, const Clock& clock)
{
    if (!m_outdated || !dataClock) {
        return;
    }
    if (idle) {
        sample(index, *dataClock, clock.now());
    } else {
        m_samplingBudget.runIfDue(clock, [&] { sample(index, *dataClock, clock.now()); });
    }
}

void DistributionHistory::sample(SortedIndex& index, Time dataClock, Instant now)
{
    m_latest = std::make_shared<Distribution>(distributionOf(index));
    const std::vector<float>& sorted = m_latest->sorted;
    std::array<Timeline::Sample, ranks> column;
    for (std::size_t i = 0; i < ranks; ++i) {
        const float value = sorted.empty() ? NAN : sorted[std::min(i * sorted.size() / (ranks - 1), sorted.size() - 1)];
        column[i] = {value, value, value};
    }
    column.front().low = std::min(column.front().low, std::exchange(m_low, HUGE_VALF));
    column.back().high = std::max(column.back().high, std::exchange(m_high, -HUGE_VALF));
    m_timeline.add(dataClock, column, now);
    m_outdated = false;
    m_unsent = true;
}

void DistributionHistory::fillSnapshot(const Clock& clock, Snapshot& snapshot)
{
    if (m_unsent && m_copyingBudget.runIfDue(clock, [this] { m_sent = std::make_shared<Timeline>(m_timeline); })) {
        m_unsent = false;
    }
    snapshot.distribution = m_latest;
    snapshot.distributions = m_sent;
}

} // namespace tidemark
