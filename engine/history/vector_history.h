#pragma once

#include "engine/core/time_budget.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"
#include "engine/history/watched_station.h"

namespace tidemark {

/// Keeps the vectors of the watched stations, and always those of the first few, which the window watches at first.
class VectorHistory {
public:
    static constexpr StationId stationsAlwaysKept = 4;

    /// Takes in the steps from number `first` on.
    void add(const AppliedBatch& applied, std::size_t first);
    /// Call it when the fleet is replaced, since stations may then have other ids.
    void clear() { *this = {}; }
    /// See SnapshotBuilder::renumber.
    void renumber(std::span<const StationId> oldIds);
    /// Completes the traces of the watched stations, adds the waterfall, and keeps their vectors from now on.
    void fillSnapshot(std::span<const WatchedStation> watched, const KeptReadings& readings, const Clock& clock,
                      Snapshot& snapshot);

private:
    struct StationVectors {
        Waterfall waterfall;
        std::shared_ptr<const Waterfall> sharedWaterfall;
        std::shared_ptr<const ReadingBuffer> readings;
        double median = 0;
        /// How far its sliding window has moved since the waterfall's last column.
        std::size_t slid = 0;
        bool readingsOutdated = true;
        bool waterfallOutdated = true;
        TimeBudget copyingReadings{{.share = displayTaskShare}};
        TimeBudget copyingWaterfall{{displayTaskShare, std::chrono::milliseconds(100)}};
    };

    /// Starts to keep the station's vectors if need be, and copies its readings if that is due.
    StationVectors& refresh(const WatchedStation& station, Readings readings, const Clock& clock);

    /// m_vectors[i] belongs to the station m_ids[i].
    std::vector<StationId> m_ids = {0, 1, 2, 3};
    std::vector<StationVectors> m_vectors = std::vector<StationVectors>(stationsAlwaysKept);
};

} // namespace tidemark
