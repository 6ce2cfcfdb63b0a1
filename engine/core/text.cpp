#include "engine/core/text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

template <class Number>
std::optional<Number> parseWhole(std::string_view text)
{
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    Number value = 0;
    const char* const end = text.data() + text.size();
    const auto result =
        fast_float::from_chars(text.data(), end, value); // NOLINT(bugprone-suspicious-stringview-data-usage)
    return result.ec != std::errc::invalid_argument && result.ptr == end ? std::optional(value) : std::nullopt;
}

} // namespace

bool sameName(std::string_view a, std::string_view b)
{
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::vector<std::string> splitList(std::string_view text, char separator)
{
    std::vector<std::string> items;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find(separator), text.size());
        if (const std::string_view item = trimmed(text.substr(0, end)); !item.empty()) {
            items.emplace_back(item);
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return items;
}

std::string inQuotes(std::string_view text)
{
    constexpr std::size_t longest = 60;
    std::size_t length = std::min(text.size(), longest);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) {
        --length; // Do not cut a UTF-8 character in two.
    }
    std::string shown(text.substr(0, length));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return '"' + shown + (length < text.size() ? "...\"" : "\"");
}

std::optional<double> parseNumber(std::string_view text)
{
    const std::optional<double> number = parseWhole<double>(trimmed(text));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

int digitsToShow(double number, double span, int digits)
{
    constexpr double mostDigits = std::numeric_limits<double>::digits10;
    const double shared = std::floor(std::log10(std::abs(number))) - std::floor(std::log10(span));
    return static_cast<int>(std::fmin(digits + std::fmax(shared, 0), mostDigits));
}

[[gnu::flatten]] bool readNumber(std::string_view text, double& value)
{
    const std::optional<double> read = parseWhole<double>(trimmed(text));
    value = read.value_or(0);
    return read.has_value();
}

} // namespace tidemark
