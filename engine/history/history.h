#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"
#include "engine/history/watched_station.h"

#include <map>

namespace tidemark {

/// The history of one channel's quantiles and of its stations' traces, in bounded memory.
class History {
public:
    /// Past this many stations, a trace starts only when its station is watched.
    static constexpr StationId stationsAlwaysTraced = 2048;

    /// A group keeps no traces, since the whole fleet's channel has them.
    History(std::size_t quantiles, bool keepsTraces);

    /// Takes in the steps from number `first` on.
    void add(const AppliedBatch& applied, std::size_t first);
    /// Switches to the fleet `after`, whose index has these quantiles. Unchanged stations keep their traces.
    void restore(const Fleet& before, const Fleet& after, Readings quantiles, Instant now);
    /// Empties the plots over data time.
    void startOver();
    /// See SnapshotBuilder::renumber.
    void renumber(std::span<const StationId> oldIds);
    /// See thinned(). The watched stations keep their room.
    void setThinning(std::size_t thinning, Instant now);
    std::size_t bytes() const;
    /// It changes whenever the quantiles or the traces may have.
    std::uint64_t revision() const { return m_revision; }

    /// Gives these stations long traces from now on, and takes that room from the others.
    void watch(std::span<const WatchedStation> watched, const KeptReadings& readings, Instant now);
    /// The snapshot's traces are those of the stations that were watched last.
    void fillTraces(std::span<const WatchedStation> watched, Snapshot& snapshot);
    Timeline copyQuantiles(Instant now) const;

private:
    std::size_t bucketsUnwatched(StationId id) const;
    Timeline* findTrace(StationId station);
    /// Starts the trace of a station that always has one.
    Timeline* traceOf(StationId station);

    bool m_keepsTraces;
    std::size_t m_thinning = 1;
    Timeline m_fleet;
    std::vector<Timeline> m_traces;
    std::map<StationId, Timeline> m_watchedTraces;
    /// The stations in m_traces whose capacity has been raised for as long as they are watched.
    std::vector<StationId> m_enlarged;
    /// The quantiles after the last step, if it gave no result. They are added to snapshots, but not to m_fleet.
    ReadingBuffer m_afterSilentStep;
    Time m_silentStepClock;
    /// Scratch space for add(), kept to avoid allocations.
    std::vector<Timeline::Row> m_rows;
    std::uint64_t m_revision = 0;
};

} // namespace tidemark
