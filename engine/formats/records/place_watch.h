#pragma once

#include "engine/formats/location.h"

#include <map>

namespace tidemark {

/// Tells several stations from one that moves, where only positions show them: one station has one place at a time.
///
/// Two events may coincide, and a fast receiver gives several fixes with one time. So a second place at a time counts
/// only if it has been a second place at another time, or if it lies apart and this happens at once or again soon.
class PlaceWatch {
public:
    /// Whether there are several stations, and this is not the first one's place. It keeps `most` times and places.
    bool isOther(Location place, Time time, std::size_t most);

private:
    bool showsSeveral(Location place, Time time, std::size_t most);

    Location m_firstPlace;
    Location m_lastPlace;
    std::optional<Time> m_lastTime;
    std::map<Time, Location> m_placeAt;
    /// When each was first a second place.
    std::map<std::pair<float, float>, Time> m_secondPlaces;
    std::size_t m_sinceApart = 0;
    bool m_several = false;
};

} // namespace tidemark
