#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// In degrees north and east. The longitude is from -180 to 180.
struct Location {
    float latitude = 0;
    float longitude = 0;

    /// Nothing if the position is not on the globe. A longitude may count up to 360.
    static std::optional<Location> of(double latitude, double longitude);
    static std::optional<Location> read(std::string_view latitude, std::string_view longitude);

    bool operator==(const Location&) const = default;
};

/// The columns that say where a row's station is.
struct LocationColumns {
    std::size_t latitude = 0;
    std::size_t longitude = 0;

    /// The first columns with the usual names. In a path such as "gps.lat", only the last part is compared.
    static std::optional<LocationColumns> find(const ColumnNames& columns);
};

bool namesLatitude(std::string_view column);
bool namesLongitude(std::string_view column);

} // namespace tidemark
