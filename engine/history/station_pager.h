#pragma once

#include "engine/history/snapshot.h"
#include "engine/history/stale_stations.h"

namespace tidemark {

/// Puts one page of the stations' names and one of their rows in each snapshot, so that even a huge fleet does not hold
/// the engine up.
class StationPager {
public:
    void fleetChanged() { m_outdated = true; }
    /// Call it when the fleet is replaced, since stations may then have other ids.
    void startOver() { *this = {}; }
    /// See SnapshotBuilder::renumber.
    void renumber(std::span<const StationId> oldIds);

    void fillNames(const Fleet& fleet, Snapshot& snapshot);
    /// Call it after fillNames(). Pages are longer while the engine is idle. completeRows() must follow.
    void fillRows(const Fleet& fleet, bool hasChecks, const StaleStations& stale, bool idle, Instant now,
                  Snapshot& snapshot);
    bool underWay() const { return m_next > 0 || m_namesLeft; }

private:
    /// The window has the names of the stations below this id, and among them those of m_forgotten.
    StationId m_namesSent = 0;
    /// The places, in the window's list, of the stations that have lost their ids since the last snapshot.
    std::vector<StationId> m_forgotten;
    bool m_namesLeft = false;

    StationId m_next = 0;
    /// A round ends with the stations that it began with, or it might never catch up with a fleet that keeps growing.
    std::size_t m_roundEnd = 0;
    bool m_outdated = true;
    /// When the first page may be sent again.
    Instant m_nextRound;
};

/// Adds the medians and the flags to the snapshot's rows. `checks` is null if the checks are off.
void completeRows(const KeptReadings& readings, const StationChecks* checks, Snapshot& snapshot);

} // namespace tidemark
