#include "engine/sources/station_locations.h"

#include "engine/core/batch.h"

#include <algorithm>

namespace tidemark {

void StationLocations::add(std::string_view station, std::optional<Time> time, Location location)
{
    const std::scoped_lock lock(m_mutex);
    auto known = m_moves.find(station);
    if (known == m_moves.end()) {
        if (m_moves.size() == maxStations) {
            return;
        }
        known = m_moves.try_emplace(std::string(station)).first;
    }
    std::vector<Move>& moves = known->second;
    if (!time) {
        moves = {{Time::min(), location}};
        return;
    }
    const auto next = std::ranges::upper_bound(moves, *time, {}, &Move::time);
    if (next != moves.begin() && next[-1].location == location) {
        return;
    }
    if (next != moves.end() && next->location == location) { // A file may have its newest rows first.
        next->time = *time;
        return;
    }
    moves.insert(next, {*time, location});
    if (moves.size() > mostMoves) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < moves.size(); i += i < mostMoves / 2 ? 2 : 1) {
            moves[kept++] = moves[i];
        }
        moves.resize(kept);
    }
}

std::optional<Location> StationLocations::at(std::string_view station, Time time) const
{
    const std::scoped_lock lock(m_mutex);
    const auto known = m_moves.find(station);
    if (known == m_moves.end()) {
        return std::nullopt;
    }
    const std::vector<Move>& moves = known->second;
    const auto next = std::ranges::upper_bound(moves, time, {}, &Move::time);
    return (next == moves.begin() ? next : next - 1)->location;
}

bool StationLocations::empty() const
{
    const std::scoped_lock lock(m_mutex);
    return m_moves.empty();
}

} // namespace tidemark
