#pragma once

#include <optional>

namespace tidemark {

/// In degrees north and east. The longitude is from -180 to 180.
struct Location {
    float latitude = 0;
    float longitude = 0;

    /// Nothing if the position is not on the globe. A longitude may count up to 360.
    static std::optional<Location> of(double latitude, double longitude)
    {
        if (latitude >= -90 && latitude <= 90 && longitude >= -180 && longitude <= 360) {
            return Location{static_cast<float>(latitude),
                            static_cast<float>(longitude > 180 ? longitude - 360 : longitude)};
        }
        return std::nullopt;
    }

    bool operator==(const Location&) const = default;
};

} // namespace tidemark
