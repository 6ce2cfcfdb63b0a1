#pragma once

// Units as text, known or not. unit.h has the known ones.

#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

/// The text in a column name's brackets, as in "temp (°C)" or "wind [m/s]", or a known unit after a comma.
std::string_view unitInName(std::string_view name);

std::string_view withoutBrackets(std::string_view unit);

/// The unit without brackets, and as its symbol if it is known: "°C" for "degC" and "degree_Celsius".
std::string plainUnit(std::string_view unit);

/// Whether the text is in brackets, or is a unit that Tidemark knows.
bool looksLikeUnit(std::string_view text);

/// Whether both units are given, and are not two spellings of one unit.
bool unitsDiffer(std::string_view a, std::string_view b);

/// What to tell the user if the units differ and one of them is unknown, so that it is neither converted nor refused.
std::optional<std::string> noteOfUnknownUnit(std::string_view a, std::string_view b);

} // namespace tidemark
