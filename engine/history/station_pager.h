#pragma once

#include "engine/core/time_budget.h"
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
    /// Call it after fillNames(). `checks` is null if the checks are off. Pages are longer while the engine is idle.
    void fillRows(const Fleet& fleet, const StationChecks* checks, const StaleStations& stale, bool idle,
                  const Clock& clock, Snapshot& snapshot);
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
    /// Measures how much work fits into a page.
    TimeBudget m_budget;
};

} // namespace tidemark
