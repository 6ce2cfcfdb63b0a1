#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

/// Removes spaces, tabs and no-break spaces from both ends.
/// It runs for every cell of a table, and GCC would otherwise stop inlining it in a large unit.
[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view noBreakSpace = "\xc2\xa0";
    const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
    while (!text.empty() && !plain(text.front()) &&
           (text.front() == ' ' || text.front() == '\t' || text.starts_with(noBreakSpace))) {
        text.remove_prefix(text.starts_with(noBreakSpace) ? 2 : 1);
    }
    while (!text.empty() && !plain(text.back()) &&
           (text.back() == ' ' || text.back() == '\t' || text.ends_with(noBreakSpace))) {
        text.remove_suffix(text.ends_with(noBreakSpace) ? 2 : 1);
    }
    return text;
}

/// Ignores the case of ASCII letters.
bool sameName(std::string_view a, std::string_view b);

/// The trimmed, non-empty items of a list.
std::vector<std::string> splitList(std::string_view text, char separator = ',');

/// Prepares input for a message: quotes it, shortens it, and replaces characters that a terminal would act on.
std::string inQuotes(std::string_view text);

/// Returns nothing unless the whole text is a finite number.
std::optional<double> parseNumber(std::string_view text);

/// How many significant digits the number needs for a difference of `span` to show with `digits` digits. At most 15.
int digitsToShow(double number, double span, int digits);

/// False unless the whole text is a number, NaN or an infinity.
bool readNumber(std::string_view text, double& value);

} // namespace tidemark
