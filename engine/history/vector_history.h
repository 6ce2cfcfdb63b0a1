#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

namespace tidemark {

/// The vectors of the watched stations, and of the first few, which a window watches until it is told otherwise.
class VectorHistory {
public:
    static constexpr StationId stationsAlwaysKept = 4;

    void add(const AppliedBatch& applied);
    /// For a fleet in which stations may have other ids.
    void clear() { *this = {}; }
    /// Completes the snapshot's traces, and keeps vectors for their stations from now on.
    void describe(const Fleet& fleet, const Clock& clock, Snapshot& snapshot);

private:
    struct Kept {
        Waterfall waterfall;
        std::shared_ptr<const Waterfall> sent;
        std::shared_ptr<const std::vector<float>> readings;
        float median = 0;
        bool readingsOutdated = true;
        bool waterfallOutdated = true;
        TimeBudget copyingReadings{{.share = displayTaskShare}};
        TimeBudget copyingWaterfall{{displayTaskShare, std::chrono::milliseconds(100)}};
    };

    Kept& keep(StationId id, const StationState& station, const Clock& clock);

    /// These two run in parallel.
    std::vector<StationId> m_ids = {0, 1, 2, 3};
    std::vector<Kept> m_kept = std::vector<Kept>(stationsAlwaysKept);
};

} // namespace tidemark
