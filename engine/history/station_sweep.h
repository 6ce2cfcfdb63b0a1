#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/fleet.h"
#include "engine/history/snapshot.h"

namespace tidemark {

/// Goes round the fleet, a part with each snapshot, so that no size of fleet holds the engine up.
class StationSweep {
public:
    void fleetChanged() { m_outdated = true; }
    /// For a fleet in which stations may have other ids.
    void startOver() { *this = {}; }
    /// `checks` is null if they are off. An idle engine can spare more time.
    void describe(const Fleet& fleet, const StationChecks* checks, bool idle, const Clock& clock, Snapshot& snapshot);
    bool underWay() const { return m_next > 0; }

private:
    StationId m_next = 0;
    bool m_outdated = true;
    TimeBudget m_budget{{.shortestPeriod = std::chrono::milliseconds(200)}};
};

} // namespace tidemark
