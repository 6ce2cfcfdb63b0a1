#pragma once

#include "engine/formats/columns.h"

#include <array>

namespace tidemark {

/// In order of preference.
inline constexpr auto usualTimeNames = std::to_array<std::string_view>(
    {"time", "timestamp", "datetime", "date_time", "time_utc", "datetime_utc", "timestamp_utc", "unix_time", "date"});

/// Adds to the style what the names and units of the time's columns imply. A zone that the style already has is kept.
TimeStyle styleByNames(TimeStyle style, const ColumnNames& names, const ColumnNames& units);

/// A warning if a name mentions a zone that is not applied, as "Time (EDT)" does.
std::optional<std::string> warnOfZone(const TimeStyle& style, const ColumnNames& names);
/// A warning if a column that is named for dates starts with what may be a spreadsheet's count of days.
std::optional<std::string> warnOfDayCount(const TimeStyle& style, std::string_view name, std::string_view firstCell);

} // namespace tidemark
