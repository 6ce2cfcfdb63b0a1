#pragma once

#include "engine/history/distribution_history.h"
#include "engine/history/history.h"
#include "engine/history/live_silence.h"
#include "engine/history/prediction_history.h"
#include "engine/history/station_pager.h"
#include "engine/history/vector_history.h"

namespace tidemark {

/// What the first half of a snapshot leaves for the second.
struct SnapshotNotes {
    /// One for each of the snapshot's traces.
    std::vector<WatchedStation> watched;
    std::optional<Time> dataClock;
    std::shared_ptr<DistributionTimeline> distributions;
    bool silenceChanged = false;
};

/// Keeps the history that only the window needs, and copies it into snapshots.
///
/// It has two sides, which may be on different threads at once. The index's side is indexed(), the functions for
/// samples of the distribution, beginSnapshot() and hasMoreToSend(). The output's side is applied(), list() and
/// finishSnapshot(). The other functions are for when no batch is in flight.
class SnapshotBuilder final : public BatchObserver {
public:
    SnapshotBuilder(std::size_t quantiles, const Clock& clock) : m_clock(clock), m_history(quantiles) {}

    /// Call it as soon as the index has applied the steps. `dataClock` is that after them.
    void indexed(std::span<const Step> steps, std::optional<Time> dataClock, Instant answered);
    void applied(const AppliedBatch& applied) override;
    void alerted(const Alert& alert) override;
    /// For an alert that changes no station's flags by itself.
    void list(const Alert& alert) { m_predictions.add(alert); }
    /// `latencies` are those of the whole run.
    void sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet);
    /// Shortens a batch to the steps that may be applied before the distribution must be sampled again.
    std::span<const Step> untilNextSample(std::span<const Step> waiting)
    {
        return waiting.first(m_distributions.stepsUntilSample(waiting));
    }
    bool wantsSample() const { return m_distributions.wantsSample(); }
    /// Samples the distribution of all readings, if that is due. Call it between batches.
    void sampleDistribution(const TakeDistribution& take, const Fleet& fleet);

    /// Switches to the fleet `after`, whose index has these quantiles, and keeps the history that still applies.
    void replaceFleet(const Fleet& before, const Fleet& after, Readings quantiles);
    /// Call it when the fleet has closed the gaps among its ids: station i is the one that had the id `oldIds[i]`. They
    /// are in rising order, and the other stations were forgotten.
    void renumber(std::span<const StationId> oldIds);
    void checksChanged() { m_stationPager.fleetChanged(); }
    /// The next snapshots carry all stations' names and rows again.
    void resendStations() { m_stationPager.startOver(); }
    void dropAlerts() { m_predictions.dropAlerts(); }
    void watch(std::vector<std::string> names, std::vector<std::size_t> places);

    const std::vector<TimingSample>& timings() const { return m_history.timings(); }
    /// Takes what the snapshot needs from the fleet, which is quick. The snapshot must have its sources already.
    SnapshotNotes beginSnapshot(const Fleet& fleet, bool hasChecks, Snapshot& snapshot);
    /// Copies the plots. The later stages must have had just the batches that the index had when the snapshot was
    /// begun. `checks` is null if the checks are off.
    void finishSnapshot(const SnapshotNotes& notes, const KeptReadings& readings, const StationChecks* checks,
                        Snapshot& snapshot);
    /// Whether some stations' names or rows did not fit in the last snapshot.
    bool hasMoreToSend() const { return m_stationPager.underWay(); }

private:
    bool isIdle() const { return m_clock.now() - m_lastBatch > std::chrono::milliseconds(150); }
    void startPlotsOver();
    std::vector<WatchedStation> addTraces(const Fleet& fleet, Snapshot& snapshot) const;

    const Clock& m_clock;

    // The output's side.
    History m_history;
    PredictionHistory m_predictions;
    VectorHistory m_vectors;

    // The index's side.
    DistributionHistory m_distributions;
    StationPager m_stationPager;
    LiveSilence m_liveSilence;
    Silence m_silenceSent;
    std::vector<std::string> m_watched;
    std::vector<std::size_t> m_places;
    std::shared_ptr<const LatencyBins> m_latencies;
    Instant m_lastBatch;
    StaleStations m_stale;
    /// Counting stale stations walks the whole fleet, so a large fleet is counted less often.
    TimeBudget m_countingStale{{.share = 0.002, .longestPeriod = std::chrono::seconds(3)}};
};

} // namespace tidemark
