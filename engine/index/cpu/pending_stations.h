#pragma once

#include "engine/index/cpu/fresh_runs.h"
#include "engine/index/cpu/sorting.h"
#include "engine/index/cpu/station_runs.h"

#include <vector>

namespace tidemark {

/// The stations updated since the last fold. Their keys in the sorted array are out of date, and their current runs are
/// not in it yet. A run that is replaced before the next fold is never merged at all.
class PendingStations {
public:
    void reserve(std::size_t stations);
    /// Records that the station's run of `replaced` readings has been replaced by a run of `count`.
    void add(StationId station, std::size_t replaced, std::size_t count);
    void clear();

    bool empty() const { return m_stations.empty(); }
    bool contains(StationId station) const { return m_contains[station] != 0; }
    std::span<const StationId> stations() const { return m_stations; }
    /// The number of readings in these stations' current runs.
    std::size_t readings() const { return m_readings; }

    /// Fills `fresh` with these stations' current runs.
    template <class Key>
    void list(const StationRuns<Key>& runs, FreshRuns<Key>& fresh)
    {
        sortAscending(m_stations);
        fresh.clear();
        for (const StationId station : m_stations) {
            fresh.add(runs[station], station, 0);
        }
    }

private:
    std::vector<StationId> m_stations;
    /// A flag for each station id.
    std::vector<std::uint8_t> m_contains;
    std::size_t m_readings = 0;
};

} // namespace tidemark
