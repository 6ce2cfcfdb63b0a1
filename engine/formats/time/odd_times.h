#pragma once

// Times in forms that are too rare for the readers of every row. They are tried once those have failed.

#include "engine/core/time.h"

#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

/// Rewrites the time of day after a date in its usual form, if it is like "9:5:3", "09.05.03", "09-05", "09:05:03:250"
/// or "9:05 p.m.". It also drops the zone's name that Java and JavaScript put in brackets after an offset.
std::string withUsualClock(std::string_view text);

/// Reads a number that is known to be a date, and whose size shows its kind: a year with a fraction, a year and its day
/// (2026031), MATLAB's datenum, or a Julian date. Nothing for other text, and outside the years 1900 to 2099.
std::optional<Time> readScientificDate(std::string_view text);

} // namespace tidemark
