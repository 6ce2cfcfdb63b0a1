#pragma once

#include "engine/formats/columns.h"

#include <array>

namespace tidemark {

/// In order of preference.
inline constexpr auto usualTimeNames = std::to_array<std::string_view>(
    {"time", "timestamp", "datetime", "date_time", "time_utc", "datetime_utc", "timestamp_utc", "unix_time", "date"});

/// Adds to the style what the names and units of the time's columns imply. A zone or unit that it already has is kept.
TimeStyle styleByNames(TimeStyle style, const ColumnNames& names, const ColumnNames& units);

bool saysUtc(std::string_view name);
bool saysMinutes(std::string_view name);
/// Whether the name is like "tz_cd" or "UTC offset".
bool namesZone(std::string_view name);
/// Whether the name is like "Date" or "sample_date".
bool namesDate(std::string_view name);

} // namespace tidemark
