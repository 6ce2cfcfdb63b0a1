#include "engine/formats/location.h"

#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

bool isOneOf(std::string_view column, std::initializer_list<std::string_view> names)
{
    column = stemOf(column);
    column.remove_prefix(column.rfind('.') + 1);
    return std::ranges::any_of(names, [column](std::string_view name) { return sameName(column, name); });
}

double degreesIn(std::string_view text)
{
    double degrees = NAN;
    if (text.find(',') == std::string_view::npos) {
        return readNumber(text, degrees) ? degrees : NAN;
    }
    return parseWithEitherMark(text).value_or(NAN); // An angle is below 1,000, so the comma is a decimal mark.
}

} // namespace

std::string impossibleLocationNote(std::string_view station)
{
    return inQuotes(station) +
           " has a position that is not on the globe, in decimal degrees. Such a position counts as a missing reading, "
           "and the station stays where it was";
}

StatedLocation readLocation(std::string_view latitude, std::string_view longitude)
{
    // A text such as 45.5N is meant as a position, unlike a blank or a word for "missing".
    const auto degreesOrBeyond = [](std::string_view text) {
        const double degrees = degreesIn(text);
        return std::isnan(degrees) && text.find_first_of("0123456789") != std::string_view::npos ? HUGE_VAL : degrees;
    };
    return StatedLocation::of(degreesOrBeyond(latitude), degreesOrBeyond(longitude));
}

bool namesLatitude(std::string_view column)
{
    return isOneOf(column, {"lat", "latitude"});
}

bool namesLongitude(std::string_view column)
{
    return isOneOf(column, {"lon", "long", "lng", "longitude"});
}

std::optional<LocationColumns> LocationColumns::find(const ColumnNames& columns)
{
    const auto latitude = std::ranges::find_if(columns, namesLatitude);
    const auto longitude = std::ranges::find_if(columns, namesLongitude);
    if (latitude == columns.end() || longitude == columns.end()) {
        return std::nullopt;
    }
    return LocationColumns{static_cast<std::size_t>(latitude - columns.begin()),
                           static_cast<std::size_t>(longitude - columns.begin())};
}

} // namespace tidemark
