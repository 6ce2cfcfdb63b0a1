#include "ui/models/map_layout.h"

#include "ui/models/display_text.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// The longitude of the map's left edge. It is -180, unless some gap between sites is much wider than the gap at the
/// date line; then it is the east end of the widest gap.
double westEdgeOf(const StationRows& rows)
{
    std::array<bool, 360> taken = {};
    for (const StationRows::Site& site : rows.sites) {
        taken[static_cast<std::size_t>(std::clamp(site.location.longitude + 180.0, 0.0, 359.0))] = true;
    }
    std::vector<int> degrees;
    for (int degree = 0; degree < 360; ++degree) {
        if (taken[degree]) {
            degrees.push_back(degree);
        }
    }
    constexpr int worthMoving = 20;
    int widest = degrees.empty() ? 0 : degrees.front() + 360 - degrees.back() + worthMoving;
    int edge = 0;
    for (std::size_t i = 1; i < degrees.size(); ++i) {
        if (degrees[i] - degrees[i - 1] > widest) {
            widest = degrees[i] - degrees[i - 1];
            edge = degrees[i];
        }
    }
    return edge - 180;
}

QString degreesText(double degrees, const char* positive, const char* negative)
{
    degrees = std::round(degrees * 1e5) / 1e5;
    return numberText(std::abs(degrees), 8) + "°" +
           (degrees == 0 || std::abs(degrees) == 180 ? "" : (degrees > 0 ? positive : negative));
}

} // namespace

MapLayout::MapLayout(const StationRows& rows) : m_westEdge(westEdgeOf(rows))
{
    std::vector<double> medians;
    for (const StationRows::Site& site : rows.sites) {
        widen(m_longitudes, eastOf(site.location));
        widen(m_latitudes, site.location.latitude);
        if (const double median = rows.figures[site.station].median; !std::isnan(median)) {
            medians.push_back(median);
        }
    }
    if (!medians.empty()) {
        const auto low = medians.begin() + std::ssize(medians) / 50;
        const auto high = medians.end() - 1 - std::ssize(medians) / 50;
        std::ranges::nth_element(medians, low);
        m_scale.lower = *low;
        std::nth_element(low, high, medians.end());
        m_scale = padded({m_scale.lower, *high}, 0);
    }
}

QString longitudeText(double east)
{
    return degreesText(std::remainder(east, 360), "E", "W");
}

QString latitudeText(double north)
{
    return std::abs(north) > 90 ? QString() : degreesText(north, "N", "S");
}

} // namespace tidemark
