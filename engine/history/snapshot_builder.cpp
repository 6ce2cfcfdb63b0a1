#include "engine/history/snapshot_builder.h"

#include <utility>

namespace tidemark {

void SnapshotBuilder::indexed(std::span<const Step> steps, Instant answered)
{
    m_distributions.add(steps);
    m_lastBatch = answered;
}

void SnapshotBuilder::applied(const AppliedBatch& applied)
{
    std::size_t first = 0;
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        if (applied.steps[i].marks.restartsClock) {
            first = i;
            startPlotsOver();
        }
    }
    m_history.add(applied, first);
    m_predictions.add(applied, first);
    m_vectors.add(applied, first);
    m_liveSilence.add(applied);
    m_stationPager.fleetChanged();
}

void SnapshotBuilder::startPlotsOver()
{
    m_history.startOver();
    m_predictions.clear();
    m_vectors.clear();
    m_liveSilence = {};
}

void SnapshotBuilder::alerted(const Alert& alert)
{
    m_predictions.add(alert);
    m_stationPager.fleetChanged(); // A station may have fallen silent.
}

void SnapshotBuilder::sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet)
{
    if (sample.latency.count > 0) {
        m_latencies = std::make_shared<LatencyBins>(std::move(latencies));
    }
    m_history.add(std::move(sample));
    m_countingStale.runIfDue(m_clock, [&] {
        const StaleStations before = std::exchange(m_stale, countStale(fleet, m_liveSilence.silence().dataTime));
        if (before.medianGap != m_stale.medianGap) {
            m_stationPager.fleetChanged();
        }
    });
}

void SnapshotBuilder::sampleDistribution(SortedIndex& index, const Fleet& fleet)
{
    m_distributions.sampleIfDue(index, fleet.clock(), isIdle(), m_clock);
}

void SnapshotBuilder::replaceFleet(const Fleet& before, const Fleet& after, Readings quantiles)
{
    m_history.restore(before, after, quantiles, m_clock.now());
    m_stale = countStale(after);
    m_predictions.clear();
    m_vectors.clear();
    m_stationPager.startOver();
    if (!after.clock()) {
        m_distributions = {};
        m_liveSilence = {};
    }
    m_distributions.indexReplaced();
}

void SnapshotBuilder::renumber(std::span<const StationId> oldIds)
{
    m_history.renumber(oldIds);
    m_vectors.renumber(oldIds);
    m_stationPager.renumber(oldIds);
}

void SnapshotBuilder::beginSnapshot(const Fleet& fleet, const StationChecks* checks, Snapshot& snapshot)
{
    m_liveSilence.measure(snapshot.sources, m_clock);
    snapshot.silence = m_liveSilence.silence();
    if (std::exchange(m_silenceSent, snapshot.silence) != snapshot.silence) {
        m_history.markChanged();
        if (checks != nullptr) { // A silent station can be flagged without an alert of its own.
            m_stationPager.fleetChanged();
        }
    }
    snapshot.totals.staleStations = m_stale.count;
    snapshot.usualGap = m_stale.medianGap;
    m_history.beginSnapshot(fleet, m_clock.now(), snapshot);
    m_distributions.fillSnapshot(m_clock, snapshot);
    m_vectors.beginSnapshot(fleet, m_clock, snapshot);
    m_stationPager.fillNames(fleet, snapshot);
    m_stationPager.fillRows(fleet, checks, m_stale, isIdle(), m_clock, snapshot);
    snapshot.latencies = m_latencies;
    for (StationTrace& trace : snapshot.traces) {
        if (checks != nullptr) {
            trace.verdict = checks->current(*fleet.names().find(trace.name));
        }
    }
}

void SnapshotBuilder::finishSnapshot(Snapshot& snapshot)
{
    m_history.finishSnapshot(m_clock.now(), snapshot);
    m_vectors.finishSnapshot(m_clock, snapshot);
    m_predictions.fillSnapshot(snapshot); // Last, so that a fault above costs no alert.
}

} // namespace tidemark
