#include "engine/index/cpu/pending_stations.h"

namespace tidemark {

void PendingStations::reserve(std::size_t stations)
{
    if (stations > m_contains.size()) {
        m_contains.resize(stations);
        m_stations.reserve(m_contains.capacity());
    }
}

void PendingStations::add(StationId station, std::size_t replaced, std::size_t count)
{
    if (contains(station)) {
        m_readings -= replaced;
    } else if (replaced + count > 0) {
        m_contains[station] = 1;
        m_stations.push_back(station);
    }
    m_readings += count;
}

void PendingStations::clear()
{
    for (const StationId station : m_stations) {
        m_contains[station] = 0;
    }
    m_stations.clear();
    m_readings = 0;
}

} // namespace tidemark
