#include "engine/sources/station_locations.h"

#include <algorithm>

namespace tidemark {

std::vector<StationLocations::Move>& StationLocations::movesOf(std::string_view station)
{
    if (const auto known = m_byName.find(station); known != m_byName.end()) {
        m_tracks.splice(m_tracks.end(), m_tracks, known->second);
        return known->second->moves;
    }
    if (!m_tracks.empty() && m_tracks.size() >= m_mostStations) {
        m_byName.erase(m_tracks.front().station);
        m_tracks.pop_front();
    }
    const auto track = m_tracks.insert(m_tracks.end(), {std::string(station)});
    m_byName.emplace(track->station, track);
    return track->moves;
}

void StationLocations::add(std::string_view station, std::optional<Time> time, Location location)
{
    const std::scoped_lock lock(m_mutex);
    std::vector<Move>& moves = movesOf(station);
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
    constexpr std::size_t movesInAll = std::size_t{1} << 21;
    constexpr std::size_t fewestMoves = 7;
    if (moves.size() > std::clamp(movesInAll / m_tracks.size(), fewestMoves, mostMoves)) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < moves.size(); i += i < moves.size() / 2 ? 2 : 1) {
            moves[kept++] = moves[i];
        }
        moves.resize(kept);
    }
}

std::optional<Location> StationLocations::at(std::string_view station, Time time) const
{
    const std::scoped_lock lock(m_mutex);
    const auto known = m_byName.find(station);
    if (known == m_byName.end()) {
        return std::nullopt;
    }
    const std::vector<Move>& moves = known->second->moves;
    const auto next = std::ranges::upper_bound(moves, time, {}, &Move::time);
    return (next == moves.begin() ? next : next - 1)->location;
}

bool StationLocations::empty() const
{
    const std::scoped_lock lock(m_mutex);
    return m_tracks.empty();
}

void StationLocations::forEach(const std::function<void(std::string_view, Time, Location)>& visit) const
{
    const std::scoped_lock lock(m_mutex);
    for (const Track& track : m_tracks) {
        for (const Move& move : track.moves) {
            visit(track.station, move.time, move.location);
        }
    }
}

} // namespace tidemark
