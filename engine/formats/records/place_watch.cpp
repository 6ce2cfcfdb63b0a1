#include "engine/formats/records/place_watch.h"

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

bool lieApart(Location a, Location b)
{
    constexpr float nearDegrees = 0.0002F; // About 20 m.
    return std::abs(a.latitude - b.latitude) > nearDegrees || std::abs(a.longitude - b.longitude) > nearDegrees;
}

} // namespace

bool PlaceWatch::isOther(Location place, Time time, std::size_t most)
{
    m_firstPlace = m_lastTime ? m_firstPlace : place;
    m_several = m_several || showsSeveral(place, time, most);
    m_lastPlace = place;
    m_lastTime = time;
    return m_several && place != m_firstPlace;
}

bool PlaceWatch::showsSeveral(Location place, Time time, std::size_t most)
{
    constexpr std::size_t soon = 3;
    ++m_sinceApart;
    Location other = m_lastPlace;
    if (time != m_lastTime) {
        const auto known = m_placeAt.size() < most ? m_placeAt.try_emplace(time, place).first : m_placeAt.find(time);
        other = known == m_placeAt.end() ? place : known->second;
    }
    if (other == place) {
        return false;
    }
    if (m_secondPlaces.size() == most) {
        m_secondPlaces.clear();
    }
    const bool again = m_secondPlaces.try_emplace({place.latitude, place.longitude}, time).first->second != time;
    return again || (lieApart(place, other) && std::exchange(m_sinceApart, 0) <= soon);
}

} // namespace tidemark
