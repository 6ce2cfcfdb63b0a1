#include "engine/formats/units.h"

#include "engine/core/text.h"
#include "engine/formats/unit_system.h"

namespace tidemark {
namespace {

bool isBracketed(std::string_view text)
{
    return (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
}

} // namespace

std::string_view unitInName(std::string_view name)
{
    const std::size_t open = name.find_first_of("([");
    if (const std::size_t comma = name.find(','); comma < open) {
        if (const std::string_view unit = trimmed(name.substr(comma + 1, open - comma - 1));
            !symbolOfUnit(unit).empty()) {
            return unit;
        }
    }
    const std::size_t close = name.find_first_of(")]", open);
    return close == std::string_view::npos ? std::string_view() : trimmed(name.substr(open + 1, close - open - 1));
}

std::string plainUnit(std::string_view unit)
{
    unit = trimmed(unit);
    if (isBracketed(unit) && unitInName(unit).size() + 2 == unit.size()) {
        unit = unitInName(unit);
    }
    const std::string known = symbolOfUnit(unit);
    return known.empty() && unit != "-" ? std::string(unit) : known;
}

bool looksLikeUnit(std::string_view text)
{
    return isBracketed(text) || !symbolOfUnit(text).empty();
}

bool unitsDiffer(std::string_view a, std::string_view b)
{
    const std::string first = plainUnit(a);
    const std::string second = plainUnit(b);
    return !first.empty() && !second.empty() && first != second;
}

std::string mixedUnitsWarning(std::string_view a, std::string_view b)
{
    return "warning: readings in " + inQuotes(plainUnit(a)) + " and in " + inQuotes(plainUnit(b)) +
           " share one index; units are not converted";
}

} // namespace tidemark
