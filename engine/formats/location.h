#pragma once

#include "engine/core/series/location.h"
#include "engine/formats/columns.h"

#include <cmath>

namespace tidemark {

/// What a row says of its position.
struct StatedLocation {
    /// Nothing unless it is a position on the globe.
    std::optional<Location> place;
    /// It has two numbers, which are not.
    bool isImpossible = false;

    /// NaN stands for a blank.
    static StatedLocation of(double latitude, double longitude)
    {
        const std::optional<Location> place = Location::of(latitude, longitude);
        return {place, !place && !std::isnan(latitude) && !std::isnan(longitude)};
    }
};

/// The note for the first impossible position of an input.
std::string impossibleLocationNote(std::string_view station);

StatedLocation readLocation(std::string_view latitude, std::string_view longitude);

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
