#pragma once

#include "engine/core/time.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

// A spreadsheet's date is a count of days since 30 December 1899, and shows as such once its format is lost.

/// Whether the text is a number that, as such a count, lies in the years 1927 to 2119.
bool isDayCount(std::string_view text);

/// The clock's reading, as if it were UTC. It is the roundest time that the count's digits allow, so 45720.041667 is
/// 01:00:00. Nothing unless the text is a number from 0 to 130,000.
std::optional<Time> readDayCount(std::string_view text);

/// Whether an input's first times could as well be days as seconds, by their size and their steps.
bool mayCountDays(std::span<const std::string> times);

} // namespace tidemark
