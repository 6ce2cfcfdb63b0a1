#pragma once

#include "engine/core/series/location.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace tidemark {

/// A position in kilometres from the Earth's centre. Unlike degrees, it has no seam at the date line or the poles.
struct GlobePoint {
    static constexpr double earthRadius = 6371;

    float x = 0;
    float y = 0;
    float z = 0;

    static GlobePoint of(Location location) { return offsetFrom(location, 0, 0); }

    /// The point that lies about so many kilometres east and north of the location.
    static GlobePoint offsetFrom(Location location, double east, double north)
    {
        constexpr double radiansPerDegree = std::numbers::pi / 180;
        const double latitude = static_cast<double>(location.latitude) * radiansPerDegree;
        const double longitude = static_cast<double>(location.longitude) * radiansPerDegree;
        const double fromAxis = earthRadius * std::cos(latitude) - north * std::sin(latitude);
        return {static_cast<float>(fromAxis * std::cos(longitude) - east * std::sin(longitude)),
                static_cast<float>(fromAxis * std::sin(longitude) + east * std::cos(longitude)),
                static_cast<float>(earthRadius * std::sin(latitude) + north * std::cos(latitude))};
    }

    /// How far the other point lies east and north of this one, in kilometres.
    std::pair<float, float> offsetOf(const GlobePoint& other) const
    {
        const float fromAxis = std::max(std::hypot(x, y), 1e-3F);
        const float outward = ((other.x - x) * x + (other.y - y) * y) / fromAxis;
        return {((other.y - y) * x - (other.x - x) * y) / fromAxis,
                ((other.z - z) * fromAxis - outward * z) / static_cast<float>(earthRadius)};
    }

    /// In a straight line, which up to 3,000 km is within 1% of the way over the surface.
    float kilometresTo(const GlobePoint& other) const
    {
        return std::sqrt((x - other.x) * (x - other.x) + (y - other.y) * (y - other.y) + (z - other.z) * (z - other.z));
    }

    auto operator<=>(const GlobePoint&) const = default;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(x, y, z);
    }
};

} // namespace tidemark
