#include "engine/formats/netcdf/boxes.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

double volumeOf(const Shape& shape)
{
    double volume = 1;
    for (const std::size_t length : shape) {
        volume *= static_cast<double>(length);
    }
    return volume;
}

Shape grownFrom(Shape unit, const Shape& whole, double most)
{
    for (std::size_t i = unit.size(); i-- > 0;) {
        const double needed = std::ceil(static_cast<double>(whole[i]) / static_cast<double>(unit[i]));
        const double units = std::max(1.0, std::min(needed, std::floor(most)));
        unit[i] = std::min(whole[i], unit[i] * static_cast<std::size_t>(units));
        most = units < needed ? 1 : most / units;
    }
    return unit;
}

BoxParts::BoxParts(Box whole, Shape part) : m_whole(std::move(whole)), m_part(std::move(part)), m_current(m_whole)
{
    for (std::size_t i = 0; i < m_part.size(); ++i) {
        moveTo(i, m_whole.first[i]);
    }
}

void BoxParts::moveTo(std::size_t dimension, std::size_t first)
{
    m_current.first[dimension] = first;
    m_current.count[dimension] =
        std::min(m_part[dimension], m_whole.first[dimension] + m_whole.count[dimension] - first);
}

bool BoxParts::advance()
{
    for (std::size_t i = m_part.size(); i-- > 0;) {
        const std::size_t next = m_current.first[i] + m_current.count[i];
        if (next < m_whole.first[i] + m_whole.count[i]) {
            moveTo(i, next);
            return true;
        }
        moveTo(i, m_whole.first[i]);
    }
    return false;
}

} // namespace tidemark
