#pragma once

#include "engine/history/distribution_history.h"
#include "engine/history/history.h"
#include "engine/history/live_silence.h"
#include "engine/history/prediction_history.h"
#include "engine/history/station_pager.h"
#include "engine/history/vector_history.h"

namespace tidemark {

/// Keeps the history that only the window needs, and copies it into snapshots.
class SnapshotBuilder final : public BatchObserver {
public:
    SnapshotBuilder(std::size_t quantiles, const Clock& clock) : m_clock(clock), m_history(quantiles) {}

    /// Call it as soon as the index has applied the steps. It, untilNextSample() and sampleDistribution() may be called
    /// while another thread is in applied().
    void indexed(std::span<const Step> steps, Instant answered);
    void applied(const AppliedBatch& applied) override;
    void alerted(const Alert& alert) override;
    /// `latencies` are those of the whole run.
    void sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet);
    /// Shortens a batch to the steps that may be applied before the distribution must be sampled again.
    std::span<const Step> untilNextSample(std::span<const Step> waiting)
    {
        return waiting.first(m_distributions.stepsUntilSample(waiting));
    }
    /// Samples the distribution of all readings, if that is due. Call it between batches.
    void sampleDistribution(SortedIndex& index, const Fleet& fleet);

    /// Switches to the fleet `after`, whose index has these quantiles, and keeps the history that still applies.
    void replaceFleet(const Fleet& before, const Fleet& after, Readings quantiles);
    /// Call it when the fleet has closed the gaps among its ids: station i is the one that had the id `oldIds[i]`. They
    /// are in rising order, and the other stations were forgotten.
    void renumber(std::span<const StationId> oldIds);
    void checksChanged() { m_stationPager.fleetChanged(); }
    /// The next snapshots carry all stations' names and rows again.
    void resendStations() { m_stationPager.startOver(); }
    void dropAlerts() { m_predictions.dropAlerts(); }
    void watch(std::vector<std::string> names, std::vector<std::size_t> places)
    {
        m_history.watch(std::move(names), std::move(places));
    }

    const std::vector<TimingSample>& timings() const { return m_history.timings(); }
    /// The snapshot must have its sources already. `checks` is null if the checks are off.
    void beginSnapshot(const Fleet& fleet, const StationChecks* checks, Snapshot& snapshot);
    /// Copies the plots, which takes most of the time. It is the next call after beginSnapshot() on the side of
    /// applied().
    void finishSnapshot(Snapshot& snapshot);
    /// Whether some stations' names or rows did not fit in the last snapshot.
    bool hasMoreToSend() const { return m_stationPager.underWay(); }

private:
    bool isIdle() const { return m_clock.now() - m_lastBatch > std::chrono::milliseconds(150); }
    void startPlotsOver();

    const Clock& m_clock;
    History m_history;
    PredictionHistory m_predictions;
    DistributionHistory m_distributions;
    VectorHistory m_vectors;
    StationPager m_stationPager;
    LiveSilence m_liveSilence;
    Silence m_silenceSent;
    std::shared_ptr<const LatencyBins> m_latencies;
    Instant m_lastBatch;

    StaleStations m_stale;
    /// Counting stale stations walks the whole fleet, so a large fleet is counted less often.
    TimeBudget m_countingStale{{.share = 0.002, .longestPeriod = std::chrono::seconds(3)}};
};

} // namespace tidemark
