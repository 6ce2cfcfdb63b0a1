#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Ignores the case of ASCII letters.
bool sameName(std::string_view a, std::string_view b);

/// The trimmed, non-empty items of a list.
std::vector<std::string> splitList(std::string_view text, char separator = ',');

/// Input as a message shows it: in quotes, shortened, and without characters that a terminal would act on.
std::string inQuotes(std::string_view text);

/// A finite number that is the whole text.
std::optional<double> parseNumber(std::string_view text);

/// The nearest float32, or NaN for an empty cell and the usual words for "missing". Throws BadRow for other text.
float parseReading(std::string_view text);
/// Appends those of a list with commas between.
void parseReadings(std::string_view list, std::vector<float>& readings);

} // namespace tidemark
