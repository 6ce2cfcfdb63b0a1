#include "engine/history/distribution_history.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void DistributionHistory::indexReplaced()
{
    m_low = HUGE_VAL;
    m_high = -HUGE_VAL;
    m_nextSample = Time::min();
    m_loading = true;
    m_outdated = true;
}

std::size_t DistributionHistory::stepsUntilSample(std::span<const Step> waiting)
{
    // The spacing grows with the time covered, so a run has only about a thousand such samples. And none is taken
    // before a share of the readings can have changed, so they cost little beside the updates, even in a large index.
    constexpr int samplesInSpan = 128;
    const std::size_t fewestReadings = m_latest ? m_latest->held / 16 : 0;
    if (waiting.back().isUpdateOrWarmUp() && waiting.back().trustedTime() <= m_nextSample) {
        return waiting.size();
    }
    std::size_t readings = m_readingsSinceSample;
    for (std::size_t i = 0; i < waiting.size(); readings += waiting[i++].header.count) {
        const Time time = waiting[i].trustedTime();
        if (!waiting[i].isUpdateOrWarmUp() || time <= m_nextSample || readings < fewestReadings) {
            continue;
        }
        m_firstTime = std::min(m_firstTime.value_or(time), time);
        m_nextSample = laterBy(time, elapsed(*m_firstTime, time) / samplesInSpan);
        // At the pace of real time, the samples that the time budget allows are close enough together.
        const auto last = std::exchange(m_lastDue, std::pair(time, waiting[i].since));
        const bool runsFast = !last || elapsed(last->first, time) / 2 >= waiting[i].since - last->second;
        if (runsFast && (i > 0 || (m_outdated && !m_loading))) {
            m_sampleWanted = true;
            return std::max<std::size_t>(i, 1);
        }
    }
    return waiting.size();
}

void DistributionHistory::add(std::span<const Step> steps)
{
    for (const Step& step : steps) {
        if (step.marks.restartsClock) {
            *this = {};
        }
        if (step.isUpdateOrWarmUp()) {
            m_loading = false;
            m_readingsSinceSample += step.header.count;
            // An empty update has NaN extremes, which std::min and std::max ignore here.
            m_low = std::min(m_low, step.summary.low);
            m_high = std::max(m_high, step.summary.high);
        }
    }
    m_outdated = true;
}

void DistributionHistory::sampleIfDue(const TakeDistribution& take, std::optional<Time> dataClock, bool idle,
                                      const Clock& clock)
{
    if (!m_outdated || !dataClock) {
        return;
    }
    if (idle || m_sampleWanted) {
        sample(take, *dataClock, clock.now());
    } else {
        m_samplingBudget.runIfDue(clock, [&] { sample(take, *dataClock, clock.now()); });
    }
}

void DistributionHistory::sample(const TakeDistribution& take, Time dataClock, Instant now)
{
    m_latest = std::make_shared<Distribution>(take());
    const std::vector<double>& sorted = m_latest->sorted;
    constexpr std::size_t ranks = DistributionTimeline::ranks;
    DistributionTimeline::Column column;
    for (std::size_t i = 0; i < ranks; ++i) {
        const double value =
            sorted.empty() ? NAN : sorted[std::min(i * sorted.size() / (ranks - 1), sorted.size() - 1)];
        column[i] = {value, value, value};
    }
    column.front().low = std::min(column.front().low, std::exchange(m_low, HUGE_VAL));
    column.back().high = std::max(column.back().high, std::exchange(m_high, -HUGE_VAL));
    m_timeline->add(dataClock, column, m_loading, now);
    m_readingsSinceSample = 0;
    m_sampleWanted = false;
    m_outdated = false;
}

} // namespace tidemark
