#pragma once

#include "distribution_history.h"
#include "history.h"
#include "prediction_history.h"
#include "station_sweep.h"
#include "vector_history.h"

namespace tidemark {

/// All that the engine keeps only for the sake of a window.
class Chronicle {
public:
    explicit Chronicle(std::size_t quantiles) : m_history(quantiles) {}

    /// See PredictionHistory::add.
    void add(const AppliedBatch& applied, std::span<const float> medians, std::optional<Duration> horizon,
             std::span<const std::string> outputs);
    void add(const Alert& alert);
    /// `latencies` are those of the whole run.
    void add(TimingSample sample, LatencyBins latencies);
    /// Between batches.
    void lookAt(SortedIndex& index, const Fleet& fleet) { m_distributions.look(index, fleet.clock(), isIdle()); }
    /// See History::restore.
    void restore(const Fleet& before, const Fleet& after, std::span<const float> quantiles);
    void checksChanged() { m_sweep.fleetChanged(); }
    void dropAlerts() { m_predictions.dropAlerts(); }
    void watch(std::vector<std::string> names, std::vector<std::size_t> places = {})
    {
        m_history.watch(std::move(names), std::move(places));
    }

    const std::vector<TimingSample>& timings() const { return m_history.timings(); }
    /// `checks` is null if they are off.
    void describe(const Fleet& fleet, const StationChecks* checks, Snapshot& snapshot);
    /// Whether the next snapshot would have stations that the last had no room for.
    bool hasMoreToTell() const { return m_sweep.underWay() || m_namesLeft; }

private:
    bool isIdle() const { return WallClock::now() - m_lastBatch > std::chrono::milliseconds(150); }

    History m_history;
    PredictionHistory m_predictions;
    DistributionHistory m_distributions;
    VectorHistory m_vectors;
    StationSweep m_sweep;
    std::shared_ptr<const LatencyBins> m_latencies;
    Instant m_lastBatch;
    bool m_namesLeft = false;
};

} // namespace tidemark
