#include "engine/formats/units/unit_text.h"

#include "engine/core/text.h"
#include "engine/formats/units/unit.h"

namespace tidemark {
namespace {

using namespace std::string_view_literals;

bool isBracketed(std::string_view text)
{
    return (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
}

} // namespace

std::string_view unitInName(std::string_view name)
{
    const std::size_t open = name.find_first_of("([");
    if (const std::size_t comma = name.find(','); comma < open) {
        if (const std::string_view unit = trimmed(name.substr(comma + 1, open - comma - 1)); Unit::spelled(unit)) {
            return unit;
        }
    }
    for (const auto& [before, after] : {std::pair("（"sv, "）"sv), std::pair("{"sv, "}"sv), std::pair("<"sv, ">"sv)}) {
        if (const std::size_t at = name.ends_with(after) ? name.rfind(before) : open; at < open) {
            const std::string_view inside = name.substr(0, name.size() - after.size()).substr(at + before.size());
            return Unit::spelled(inside) ? trimmed(inside) : std::string_view();
        }
    }
    const std::size_t close = name.find_first_of(")]", open);
    return close == std::string_view::npos ? std::string_view() : trimmed(name.substr(open + 1, close - open - 1));
}

std::string_view withoutBrackets(std::string_view unit)
{
    unit = trimmed(unit);
    return isBracketed(unit) && unitInName(unit).size() + 2 == unit.size() ? unitInName(unit) : unit;
}

std::string plainUnit(std::string_view unit)
{
    unit = withoutBrackets(unit);
    const Unit known = Unit::spelled(unit);
    return std::string(known || unit == "-" ? known.symbol() : unit);
}

bool looksLikeUnit(std::string_view text)
{
    return isBracketed(text) || Unit::spelled(text);
}

bool unitsDiffer(std::string_view a, std::string_view b)
{
    const std::string first = plainUnit(a);
    const std::string second = plainUnit(b);
    return !first.empty() && !second.empty() && first != second;
}

std::optional<std::string> noteOfUnknownUnit(std::string_view a, std::string_view b)
{
    const std::string first = plainUnit(a);
    const std::string second = plainUnit(b);
    if (!unitsDiffer(first, second) || (Unit::spelled(first) && Unit::spelled(second))) {
        return std::nullopt;
    }
    return "readings marked " + inQuotes(first) + " and " + inQuotes(second) + " share one index as they are, since " +
           inQuotes(Unit::spelled(first) ? second : first) + " is no unit that Tidemark converts";
}

} // namespace tidemark
