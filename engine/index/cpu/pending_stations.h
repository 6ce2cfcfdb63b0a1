#pragma once

#include "engine/index/cpu/fresh_runs.h"
#include "engine/index/cpu/station_runs.h"

#include <vector>

namespace tidemark {

/// The stations updated since the last fold. Their keys in the sorted array are out of date, and their current runs
/// are not in it yet; a run that is replaced before a fold never gets there.
class PendingStations {
public:
    void reserve(std::size_t stations);
    /// Notes that the station's run of `replaced` readings has given way to one of `count`.
    void add(StationId station, std::size_t replaced, std::size_t count);
    void clear();

    bool empty() const { return m_stations.empty(); }
    bool contains(StationId station) const { return m_contains[station] != 0; }
    /// In their current runs.
    std::size_t readings() const { return m_readings; }

    /// Makes `fresh` their current runs.
    void list(const StationRuns& runs, FreshRuns& fresh);

private:
    std::vector<StationId> m_stations;
    /// By station.
    std::vector<std::uint8_t> m_contains;
    std::size_t m_readings = 0;
};

} // namespace tidemark
