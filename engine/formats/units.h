#pragma once

#include <string>
#include <string_view>

namespace tidemark {

/// The unit in a column's name: the text in brackets, as in "temp (°C)" or "wind [m/s]", or a known unit after a comma.
std::string_view unitInName(std::string_view name);

/// The unit without brackets, and as its symbol if it is known: "°C" for "degC" and "degree_Celsius".
std::string plainUnit(std::string_view unit);

/// Whether the text is in brackets, or is a unit that Tidemark knows.
bool looksLikeUnit(std::string_view text);

/// Whether both units are given, and are not two spellings of one unit.
bool unitsDiffer(std::string_view a, std::string_view b);
std::string mixedUnitsWarning(std::string_view a, std::string_view b);

} // namespace tidemark
