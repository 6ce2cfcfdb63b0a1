#pragma once

#include "engine/core/series/location.h"
#include "engine/formats/columns.h"

namespace tidemark {

/// Nothing unless the two texts are a position on the globe.
std::optional<Location> readLocation(std::string_view latitude, std::string_view longitude);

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
