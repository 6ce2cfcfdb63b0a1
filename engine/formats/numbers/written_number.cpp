#include "engine/formats/numbers/written_number.h"

#include "engine/core/digits.h"
#include "engine/core/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace tidemark {
namespace {

struct Spelling {
    std::string_view written;
    std::string_view plain;
};

/// A space stands for each mark that can only group thousands.
constexpr auto spellings = std::to_array<Spelling>({
    {"\u2212", "-"}, {"\u2010", "-"}, {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"}, {"\u2014", "-"},
    {"\ufe63", "-"}, {"\uff0d", "-"}, {"\uff0b", "+"}, {"\uff0e", "."}, {"\uff0c", ","}, {"\u00a0", " "},
    {"\u2007", " "}, {"\u2009", " "}, {"\u202f", " "}, {"\u3000", " "}, {"'", " "},      {"\u2019", " "},
    {"\u02bc", " "}, {"\uff10", "0"}, {"\uff11", "1"}, {"\uff12", "2"}, {"\uff13", "3"}, {"\uff14", "4"},
    {"\uff15", "5"}, {"\uff16", "6"}, {"\uff17", "7"}, {"\uff18", "8"}, {"\uff19", "9"}, {"\u200e", ""},
    {"E", "e"},      {"D", "d"},
});

/// Empty if the text has a character that no number has.
std::string inPlainCharacters(std::string_view text)
{
    std::string plain;
    while (!text.empty()) {
        if (const char c = text.front();
            isDigit(c) || c == ',' || c == '.' || c == '-' || c == '+' || c == ' ' || c == 'e' || c == 'd') {
            plain += c;
            text.remove_prefix(1);
            continue;
        }
        const auto* const found =
            std::ranges::find_if(spellings, [&](const Spelling& each) { return text.starts_with(each.written); });
        if (found == spellings.end()) {
            return {};
        }
        plain += found->plain;
        text.remove_prefix(found->written.size());
    }
    return plain;
}

/// Whether the digits are in groups as in 1,234,567 or, in India, 12,34,567.
bool isGrouped(std::string_view whole, char mark)
{
    const std::size_t first = whole.find(mark);
    if (first == 0 || first > 3 || whole.front() == '0' || whole.size() < first + 4) {
        return false;
    }
    const std::string_view middle = whole.substr(first, whole.size() - 3 - first);
    const auto hasGroupsOf = [&](std::size_t digits) {
        for (std::size_t at = 0; at < middle.size(); ++at) {
            if (at % (digits + 1) == 0 ? middle[at] != mark : !isDigit(middle[at])) {
                return false;
            }
        }
        return middle.size() % (digits + 1) == 1;
    };
    return std::ranges::all_of(whole.substr(whole.size() - 3), isDigit) &&
           (hasGroupsOf(3) || (first < 3 && hasGroupsOf(2)));
}

/// `text` has plain characters and no sign.
std::optional<double> sizeWithMark(std::string_view text, char decimalMark)
{
    const auto endsWhole = [decimalMark](char c) { return c == decimalMark || c == 'e' || c == 'd'; };
    const std::string_view whole(text.begin(), std::ranges::find_if(text, endsWhole));
    const std::string_view rest = text.substr(whole.size());
    const char otherMark = decimalMark == '.' ? ',' : '.';
    const auto* const mark = std::ranges::find_if_not(whole, isDigit);
    if (mark != whole.end() && ((*mark != otherMark && *mark != ' ') || !isGrouped(whole, *mark) ||
                                rest.find_first_of("ed") != std::string_view::npos)) {
        return std::nullopt;
    }
    // Fortran writes a point or a signed exponent, and a name such as 12D4 has neither.
    const bool isName = rest.starts_with('d') && !rest.starts_with("d+") && !rest.starts_with("d-");
    if (isName || rest.find(otherMark) != std::string_view::npos) {
        return std::nullopt;
    }
    std::string plain;
    std::ranges::copy_if(whole, std::back_inserter(plain), isDigit);
    for (const char c : rest) {
        plain += c == decimalMark ? '.' : (c == 'd' ? 'e' : c);
    }
    double size = 0;
    return readNumber(plain, size) ? std::optional(size) : std::nullopt;
}

} // namespace

WrittenNumber::WrittenNumber(std::string_view text)
{
    constexpr std::size_t longestBytes = 200;
    if (!text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0) { // Spares names the rest.
        return;
    }
    const std::string plain = text.size() <= longestBytes ? inPlainCharacters(text) : std::string();
    std::string_view size = trimmed(plain);
    // An apostrophe at the end is a unit, such as feet.
    if (size.empty() || text.ends_with('\'') || text.ends_with("\u2019")) {
        return;
    }
    const double sign = size.starts_with('-') ? -1 : 1;
    size = trimmed(size.substr(size.starts_with('-') || size.starts_with('+') ? 1 : 0));
    const auto withMark = [&](char mark) {
        const std::optional<double> value = sizeWithMark(size, mark);
        return value ? std::optional(sign * *value) : std::nullopt;
    };
    withPoint = withMark('.');
    withComma = withMark(',');
}

std::optional<double> parseWithEitherMark(std::string_view text)
{
    std::string pointed(text);
    std::ranges::replace(pointed, ',', '.');
    return parseNumber(pointed);
}

} // namespace tidemark
