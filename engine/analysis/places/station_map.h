#pragma once

#include "engine/analysis/places/globe_point.h"
#include "engine/core/batch.h"

#include <memory>
#include <span>
#include <vector>

namespace tidemark {

/// Finds the stations that are near a point.
///
/// It searches a tree that is built anew from time to time, and a station keeps its neighbours until then. The tree is
/// built only after as many updates as it costs, so the work for an update stays the same in a fleet of any size.
class StationMap {
public:
    static constexpr std::size_t mostFound = 16;

    struct Neighbour {
        StationId id = noStation;
        float kilometres = 0;
    };

    /// Call it for each update that has a position. Returns true if the station should look for its neighbours again.
    bool update(StationId id, Location location);
    /// It has no position until its next update.
    void remove(StationId id);
    /// The stations that are nearest to this one, nearest first. Returns the part of `room` that it has filled.
    std::span<Neighbour> findNeighbours(StationId id, std::span<Neighbour> room);
    /// Stations other than `asking` that are about the nearest to any point, with their distances from it.
    std::span<Neighbour> findAround(GlobePoint point, StationId asking, std::span<Neighbour> room) const;
    /// For a station that has a position.
    GlobePoint pointOf(StationId id) const { return m_stations[id].point; }
    /// All ids that it gives are below this.
    std::size_t size() const { return m_stations.size(); }

    void prefetch(StationId id) const;
    /// `old` is as for renumbered().
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_stations, m_entries, m_builds, m_buildAtGrowth, m_located, m_locatedAtBuild, m_changes,
                m_updatesSinceBuild);
        if constexpr (Archive::is_loading::value) {
            finishLoading();
        }
    }

private:
    struct Station {
        Location location;
        /// Where it was when it last counted as having moved.
        GlobePoint point;
        /// It counts as having moved once it is further than this from there, in kilometres.
        float leeway = 0;
        /// The build of the tree in which it has last found its neighbours, or 0.
        std::uint32_t build = 0;
        bool isLocated = false;
        /// For how many more updates it keeps its neighbours, even if there has been a build.
        std::uint8_t updatesToWait = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(location.latitude, location.longitude, point, leeway, build, isLocated, updatesToWait);
        }
    };
    struct Entry {
        GlobePoint point;
        StationId id = noStation;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(point, id);
        }
    };
    class Tree;

    std::span<Neighbour> find(GlobePoint point, float slack, StationId asking, std::span<Neighbour> room) const;
    bool hasGrown() const { return m_located > m_locatedAtBuild + m_locatedAtBuild / 4; }
    bool buildIsDue() const;
    void build();
    void finishLoading();

    std::vector<Station> m_stations;
    /// The stations as they were at the last build. The tree has their points, in this order.
    std::vector<Entry> m_entries;
    std::shared_ptr<const Tree> m_tree;
    std::uint32_t m_builds = 0;
    /// The last build for which the fleet had grown much. No station waits to search that.
    std::uint32_t m_buildAtGrowth = 0;
    std::uint64_t m_located = 0;
    std::uint64_t m_locatedAtBuild = 0;
    /// How often a station has come, moved or gone since the last build.
    std::uint64_t m_changes = 0;
    std::uint64_t m_updatesSinceBuild = 0;
};

} // namespace tidemark
