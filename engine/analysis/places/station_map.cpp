#include "engine/analysis/places/station_map.h"

#include "engine/analysis/damaged_state.h"
#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"

#include <nanoflann.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace tidemark {
namespace {

constexpr std::uint64_t largeFleet = 4096;

} // namespace

class StationMap::Tree {
public:
    explicit Tree(const std::vector<Entry>& entries) : m_points(entries), m_index(3, m_points) {}

    /// Returns how many entries it has found. Their squared distances may be greater than the least by the share
    /// `slack`.
    std::size_t search(GlobePoint point, float slack, std::span<std::uint32_t> entries) const
    {
        const std::array coordinates = {point.x, point.y, point.z};
        std::array<float, mostFound + 1> squaredDistances = {};
        nanoflann::KNNResultSet<float, std::uint32_t> found(entries.size());
        found.init(entries.data(), squaredDistances.data());
        nanoflann::SearchParams exactness;
        exactness.eps = slack;
        m_index.findNeighbors(found, coordinates.data(), exactness);
        return found.size();
    }

private:
    // NOLINTBEGIN(readability-identifier-naming): nanoflann asks for these names.
    struct Points {
        explicit Points(const std::vector<Entry>& entries)
        {
            for (const Entry& entry : entries) {
                all.push_back({entry.point.x, entry.point.y, entry.point.z});
            }
        }
        std::size_t kdtree_get_point_count() const { return all.size(); }
        float kdtree_get_pt(std::size_t entry, std::size_t axis) const { return all[entry][axis]; }
        static bool kdtree_get_bbox(const auto& /*box*/) { return false; }

        std::vector<std::array<float, 3>> all;
    };
    // NOLINTEND(readability-identifier-naming)

    Points m_points;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Points>, Points, 3> m_index;
};

bool StationMap::update(StationId id, Location location)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
    }
    Station& station = m_stations[id];
    const bool isNew = !station.isLocated;
    if (isNew || location != station.location) {
        station.location = location;
        if (const GlobePoint point = GlobePoint::of(location);
            isNew || point.kilometresTo(station.point) > station.leeway) {
            station = {location, point, 0, 0, true};
            m_located += isNew ? 1 : 0;
            ++m_changes;
        }
    }
    ++m_updatesSinceBuild;
    if (isNew) { // Most fleets start all at once, so the others may not have come yet.
        return false;
    }
    if (buildIsDue()) {
        build();
    }
    station.updatesToWait = static_cast<std::uint8_t>(std::max(station.updatesToWait - 1, 0));
    return station.build < m_buildAtGrowth || (station.build != m_builds && station.updatesToWait == 0);
}

void StationMap::remove(StationId id)
{
    if (id < m_stations.size() && m_stations[id].isLocated) {
        m_stations[id] = {};
        --m_located;
        ++m_changes;
    }
}

bool StationMap::buildIsDue() const
{
    const std::uint64_t rounds = m_located < largeFleet ? 2 : 16;
    return m_changes > 0 && (hasGrown() || m_updatesSinceBuild >= rounds * m_located);
}

void StationMap::build()
{
    std::vector<Entry> all;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (m_stations[id].isLocated) {
            all.push_back({m_stations[id].point, id});
        }
    }
    // A search visits all stations that share a point, so no more of them are kept than it can return.
    std::ranges::stable_sort(all, {}, &Entry::point);
    m_entries.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i <= mostFound || all[i - mostFound - 1].point != all[i].point) {
            m_entries.push_back(all[i]);
        }
    }
    m_tree = std::make_shared<const Tree>(m_entries);
    ++m_builds;
    m_buildAtGrowth = hasGrown() ? m_builds : m_buildAtGrowth;
    m_locatedAtBuild = m_located;
    m_changes = 0;
    m_updatesSinceBuild = 0;
}

std::span<StationMap::Neighbour> StationMap::findNeighbours(StationId id, std::span<Neighbour> room)
{
    Station& station = m_stations[id];
    const std::span<Neighbour> found = find(station.point, 0, id, room);
    station.build = m_builds;
    // A search costs as much as several updates. If a large fleet searched all at once, the engine would stall.
    constexpr std::uint32_t shortestWait = 64;
    const auto asGoodAsRandom = std::bit_cast<std::uint32_t>(station.point.x);
    station.updatesToWait =
        static_cast<std::uint8_t>(m_located < largeFleet ? 0 : shortestWait + asGoodAsRandom % (2 * shortestWait));
    constexpr float jitterOfAFix = 0.1F;
    station.leeway = std::max(found.empty() ? 0 : found.back().kilometres / 8, jitterOfAFix);
    return found;
}

/// From outside a dense fleet, its whole edge is about equally far, and an exact search would visit all of that.
std::span<StationMap::Neighbour> StationMap::findAround(GlobePoint point, StationId asking,
                                                        std::span<Neighbour> room) const
{
    return find(point, 1, asking, room);
}

std::span<StationMap::Neighbour> StationMap::find(GlobePoint point, float slack, StationId asking,
                                                  std::span<Neighbour> room) const
{
    std::array<std::uint32_t, mostFound + 1> entries = {};
    const std::size_t wanted = std::min(room.size(), mostFound);
    const std::size_t count = m_tree ? m_tree->search(point, slack, std::span(entries).first(wanted + 1)) : 0;
    std::size_t found = 0;
    for (std::size_t i = 0; i < count && found < wanted; ++i) {
        const StationId id = m_entries[entries[i]].id;
        if (id != asking && id != noStation && m_stations[id].isLocated) {
            room[found++] = {id, point.kilometresTo(m_stations[id].point)};
        }
    }
    return room.first(found);
}

void StationMap::prefetch(StationId id) const
{
    if (id < m_stations.size()) {
        tidemark::prefetch(m_stations[id]);
    }
}

void StationMap::renumber(const std::vector<StationId>& old)
{
    const NewIds newIds(old);
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (newIds.of(id) == noStation) {
            remove(id);
        }
    }
    m_stations = renumbered(std::move(m_stations), old);
    for (Entry& entry : m_entries) {
        entry.id = newIds.of(entry.id);
    }
}

void StationMap::finishLoading()
{
    const auto isSound = [this](const Entry& entry) {
        return (entry.id == noStation || entry.id < m_stations.size()) &&
               entry.point.kilometresTo({}) < 2 * GlobePoint::earthRadius;
    };
    if (!std::ranges::all_of(m_entries, isSound)) {
        throw DamagedState();
    }
    m_tree = std::make_shared<const Tree>(m_entries);
}

} // namespace tidemark
