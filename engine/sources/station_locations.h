#pragma once

#include "engine/formats/location.h"

#include <map>
#include <mutex>

namespace tidemark {

/// Where a source's stations have been. Any thread may use it.
class StationLocations {
public:
    /// Past this many moves of a station, every other one of the older half is forgotten.
    static constexpr std::size_t mostMoves = 256;

    /// A location without a time replaces all earlier ones of the station.
    void add(std::string_view station, std::optional<Time> time, Location location);
    /// Returns the last location known at that time, or else the first one.
    std::optional<Location> at(std::string_view station, Time time) const;
    bool empty() const;

private:
    struct Move {
        Time time;
        Location location;
    };

    mutable std::mutex m_mutex;
    std::map<std::string, std::vector<Move>, std::less<>> m_moves;
};

} // namespace tidemark
