#include "engine/formats/units.h"

#include "engine/core/text.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// Each with its spellings, which are compared without case, spaces and underscores.
constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"°C", "°C,C,℃,ºC,degC,degreeC,degreesC,Celsius,degreeCelsius,degreesCelsius"},
     {"°F", "°F,ºF,degF,degreeF,degreesF,Fahrenheit,degreeFahrenheit,degreesFahrenheit"},
     {"K", "K,Kelvin,degK,degreeK,degreesK"},
     {"m", "m,meter,meters,metre,metres"},
     {"s", "sec,second,seconds"},
     {"m/s", "m/s,ms-1,ms^-1,meter/second,meters/second,meterspersecond"},
     {"hPa", "hPa,mbar,millibar,millibars"},
     {"dbar", "dbar,decibar,decibars"},
     {"%", "%,percent"},
     {"psu", "psu"}});

std::string_view knownUnit(std::string_view unit)
{
    std::string bare(unit);
    std::erase_if(bare, [](char c) { return c == ' ' || c == '_'; });
    for (const auto& [plain, list] : spellings) {
        if (std::ranges::any_of(splitList(list), [&](const std::string& each) { return sameName(each, bare); })) {
            return plain;
        }
    }
    return {};
}

bool isBracketed(std::string_view text)
{
    return (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
}

} // namespace

std::string_view unitInName(std::string_view name)
{
    const std::size_t open = name.find_first_of("([");
    if (const std::size_t comma = name.find(','); comma < open) {
        if (const std::string_view unit = trimmed(name.substr(comma + 1, open - comma - 1)); !knownUnit(unit).empty()) {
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
    const std::string_view known = knownUnit(unit);
    return std::string(unit == "-" ? "" : (known.empty() ? unit : known));
}

bool looksLikeUnit(std::string_view text)
{
    return isBracketed(text) || !knownUnit(text).empty();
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
