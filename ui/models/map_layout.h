#pragma once

#include "ui/models/plot_data.h"
#include "ui/models/station_rows.h"

namespace tidemark {

/// How a fleet's sites lie on a map.
class MapLayout {
public:
    MapLayout() = default;
    explicit MapLayout(const StationRows& rows);

    /// The longitude to draw at. It is over 180 where that keeps a fleet around the date line in one piece.
    double eastOf(const Location& location) const
    {
        return location.longitude < m_westEdge ? location.longitude + 360.0 : location.longitude;
    }

    /// Both ranges are nullopt if there are no sites.
    const std::optional<Interval>& longitudes() const { return m_longitudes; }
    const std::optional<Interval>& latitudes() const { return m_latitudes; }
    /// The range of medians that the colours span, without the lowest and highest 2%.
    const Interval& scale() const { return m_scale; }

private:
    double m_westEdge = -180;
    std::optional<Interval> m_longitudes;
    std::optional<Interval> m_latitudes;
    Interval m_scale = {0, 1};
};

/// "76.5°W".
QString longitudeText(double east);
QString latitudeText(double north);

} // namespace tidemark
