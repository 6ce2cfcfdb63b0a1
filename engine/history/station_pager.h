#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/fleet.h"
#include "engine/history/snapshot.h"

namespace tidemark {

/// Puts one page of the table of stations in each snapshot, so that even a huge fleet does not hold the engine up.
class StationPager {
public:
    void fleetChanged() { m_outdated = true; }
    /// Call it when the fleet is replaced, since stations may then have other ids.
    void startOver() { *this = {}; }
    /// `checks` is null if the checks are off. Pages are longer while the engine is idle.
    void fillSnapshot(const Fleet& fleet, const StationChecks* checks, bool idle, const Clock& clock,
                      Snapshot& snapshot);
    bool underWay() const { return m_next > 0; }

private:
    StationId m_next = 0;
    bool m_outdated = true;
    /// When the first page may be sent again.
    Instant m_nextRound;
    /// Measures how much work fits into a page.
    TimeBudget m_budget;
};

} // namespace tidemark
