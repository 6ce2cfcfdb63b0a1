#pragma once

#include "engine/core/timing/timing_log.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"
#include "engine/history/watched_station.h"

#include <map>

namespace tidemark {

/// The history of the fleet's quantiles, the stations' traces and the timings, in bounded memory.
class History {
public:
    /// Past this many stations, a trace starts only when its station is watched.
    static constexpr StationId stationsAlwaysTraced = 2048;

    explicit History(std::size_t quantiles);

    /// Takes in the steps from number `first` on.
    void add(const AppliedBatch& applied, std::size_t first);
    void add(TimingSample sample) { m_timings.add(std::move(sample)); }
    /// Switches to the fleet `after`, whose index has these quantiles. Unchanged stations keep their traces.
    void restore(const Fleet& before, const Fleet& after, Readings quantiles, Instant now);
    /// Empties the plots over data time.
    void startOver();
    /// See SnapshotBuilder::renumber.
    void renumber(std::span<const StationId> oldIds);
    void markChanged() { ++m_revision; }

    const std::vector<TimingSample>& timings() const { return m_timings.samples(); }
    /// Gives these stations long traces from now on, and takes that room from the others.
    void watch(std::span<const WatchedStation> watched, const KeptReadings& readings, Instant now);
    /// Fills in the plots' data and the rate. The snapshot's traces are those of the stations that were watched last.
    void fillSnapshot(std::span<const WatchedStation> watched, std::optional<Time> dataClock, Instant now,
                      Snapshot& snapshot);

private:
    void fillPerformance(Snapshot& snapshot) const;
    Timeline* traceOf(StationId station);

    Timeline m_fleet;
    std::vector<Timeline> m_traces;
    std::map<StationId, Timeline> m_watchedTraces;
    /// The stations in m_traces whose capacity has been raised for as long as they are watched.
    std::vector<StationId> m_enlarged;
    TimingLog m_timings;
    /// The quantiles after the last step, if it gave no result. They are added to snapshots, but not to m_fleet.
    ReadingBuffer m_afterSilentStep;
    /// Scratch space for add(), kept to avoid allocations.
    std::vector<Timeline::Row> m_rows;
    std::uint64_t m_revision = 0;
};

} // namespace tidemark
