#include "chronicle.h"

namespace tidemark {

void Chronicle::add(const AppliedBatch& applied, std::span<const float> medians, std::optional<Duration> horizon,
                    std::span<const std::string> outputs)
{
    m_history.add(applied);
    m_predictions.add(applied, medians, horizon, outputs);
    m_vectors.add(applied);
    m_distributions.add(applied);
    m_sweep.fleetChanged();
    m_lastBatch = applied.answered;
}

void Chronicle::add(const Alert& alert)
{
    m_predictions.add(alert);
    m_sweep.fleetChanged(); // A station may have fallen silent.
}

void Chronicle::add(TimingSample sample, LatencyBins latencies)
{
    if (sample.latency.count > 0) {
        m_latencies = std::make_shared<LatencyBins>(std::move(latencies));
    }
    m_history.add(std::move(sample));
}

void Chronicle::restore(const Fleet& before, const Fleet& after, std::span<const float> quantiles)
{
    m_history.restore(before, after, quantiles);
    m_predictions.clear();
    m_vectors.clear();
    m_sweep.startOver();
    if (!after.clock()) {
        m_distributions = {};
    }
    m_distributions.indexReplaced();
}

void Chronicle::describe(const Fleet& fleet, const StationChecks* checks, Snapshot& snapshot)
{
    m_history.describe(fleet, snapshot);
    m_predictions.describe(snapshot);
    m_distributions.describe(snapshot);
    m_vectors.describe(fleet, snapshot);
    m_sweep.describe(fleet, checks, isIdle(), snapshot);
    snapshot.latencies = m_latencies;
    for (StationTrace& trace : snapshot.traces) {
        if (checks != nullptr) {
            trace.verdict = checks->current(*fleet.names().find(trace.name));
        }
    }
    m_namesLeft = snapshot.stationsKept + snapshot.newStations.size() < fleet.names().size();
}

} // namespace tidemark
