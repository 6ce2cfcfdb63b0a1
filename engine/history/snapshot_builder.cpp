#include "engine/history/snapshot_builder.h"

namespace tidemark {

void SnapshotBuilder::applied(const AppliedBatch& applied)
{
    m_history.add(applied);
    m_predictions.add(applied);
    m_vectors.add(applied);
    m_distributions.add(applied);
    m_stationPager.fleetChanged();
    m_lastBatch = applied.answered;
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
    m_countingStale.runIfDue(m_clock, [&] { m_staleStations = fleet.countStale(); });
}

void SnapshotBuilder::sampleDistribution(SortedIndex& index, const Fleet& fleet)
{
    m_distributions.sampleIfDue(index, fleet.clock(), isIdle(), m_clock);
}

void SnapshotBuilder::replaceFleet(const Fleet& before, const Fleet& after, std::span<const float> quantiles)
{
    m_history.restore(before, after, quantiles, m_clock.now());
    m_staleStations = after.countStale();
    m_predictions.clear();
    m_vectors.clear();
    m_stationPager.startOver();
    if (!after.clock()) {
        m_distributions = {};
    }
    m_distributions.indexReplaced();
}

void SnapshotBuilder::fillSnapshot(const Fleet& fleet, const StationChecks* checks, Snapshot& snapshot)
{
    snapshot.totals.staleStations = m_staleStations;
    m_history.fillSnapshot(fleet, m_clock.now(), snapshot);
    m_predictions.fillSnapshot(snapshot);
    m_distributions.fillSnapshot(m_clock, snapshot);
    m_vectors.fillSnapshot(fleet, m_clock, snapshot);
    m_stationPager.fillSnapshot(fleet, checks, isIdle(), m_clock, snapshot);
    snapshot.latencies = m_latencies;
    for (StationTrace& trace : snapshot.traces) {
        if (checks != nullptr) {
            trace.verdict = checks->current(*fleet.names().find(trace.name));
        }
    }
    m_namesLeft = snapshot.stationsKept + snapshot.newStations.size() < fleet.names().size();
}

} // namespace tidemark
