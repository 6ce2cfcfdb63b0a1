#pragma once

#include "engine/core/batch.h"
#include "engine/formats/location.h"

#include <functional>
#include <list>
#include <mutex>
#include <unordered_map>

namespace tidemark {

/// Where a source's stations have been. Any thread may use it.
class StationLocations {
public:
    /// Past this many moves of a station, every other one of the older half is forgotten. Where there are very many
    /// stations, each keeps fewer.
    static constexpr std::size_t mostMoves = 256;

    /// Past `mostStations`, the station that was located longest ago is forgotten.
    explicit StationLocations(std::size_t mostStations = maxStations) : m_mostStations(mostStations) {}

    /// A location without a time replaces all earlier ones of the station.
    void add(std::string_view station, std::optional<Time> time, Location location);
    /// Returns the last location known at that time, or else the first one.
    std::optional<Location> at(std::string_view station, Time time) const;
    bool empty() const;
    /// Visits every move that is kept.
    void forEach(const std::function<void(std::string_view station, Time time, Location location)>& visit) const;

private:
    struct Move {
        Time time;
        Location location;
    };
    struct Track {
        std::string station;
        std::vector<Move> moves = {};
    };

    std::vector<Move>& movesOf(std::string_view station);

    mutable std::mutex m_mutex;
    std::size_t m_mostStations;
    /// The station that was located last comes last.
    std::list<Track> m_tracks;
    std::unordered_map<std::string_view, std::list<Track>::iterator> m_byName;
};

} // namespace tidemark
