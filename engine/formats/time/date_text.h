#pragma once

#include "engine/core/time.h"

#include <optional>
#include <string_view>

namespace tidemark {

enum class DateOrder { Unknown, DayFirst, MonthFirst, YearFirst };

/// Without a zone, `time` is the clock's reading as if it were UTC.
struct WrittenTime {
    Time time;
    bool hasZone = false;

    bool operator==(const WrittenTime&) const = default;
};

/// Reads ISO 8601 and similar forms that have the year first, with or without separators.
std::optional<WrittenTime> readCalendar(std::string_view text);

/// Reads "31/01/2026 3:04 PM", "1-Jan-26" or "Sat, January 31, 2026". A date with a month's name, or with a year of
/// four digits in front, needs no `order`; two-digit years are those from 1969 to 2068.
std::optional<WrittenTime> readWrittenDate(std::string_view text, DateOrder order);

/// How far "Z", "UTC", "+10:00" or "GMT-3" is ahead of UTC.
std::optional<Duration> readOffset(std::string_view text);

/// Whether the text is a date in any order, and not a plain number.
bool looksLikeDate(std::string_view text);
/// Whether the text is a time of day such as "9:30".
bool looksLikeClock(std::string_view text);
/// Whether the text is AM or PM.
bool isHalfOfDay(std::string_view text);

} // namespace tidemark
