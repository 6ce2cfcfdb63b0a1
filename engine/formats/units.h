#pragma once

#include <string>
#include <string_view>

namespace tidemark {

/// What a column's name has in brackets, as in "temp (°C)" or "wind [m/s]", or a known unit after a comma.
std::string_view unitInName(std::string_view name);

/// Without brackets, and in one spelling where several are usual: "°C" for "degC" and "degree_Celsius".
std::string plainUnit(std::string_view unit);

/// Whether it is in brackets, or is a unit that Tidemark knows.
bool looksLikeUnit(std::string_view text);

/// Whether both are known, and are not spellings of the same.
bool unitsDiffer(std::string_view a, std::string_view b);
std::string mixedUnitsWarning(std::string_view a, std::string_view b);

} // namespace tidemark
