#include "engine/formats/text/cut_cell.h"

#include <algorithm>
#include <vector>

namespace tidemark {
namespace {

constexpr std::size_t fewCells = 4;

/// True for numbers and for most times.
bool isNumeral(std::string_view cell)
{
    return cell.find_first_of("0123456789") != std::string_view::npos &&
           cell.find_first_not_of("0123456789+-.,:/ eETZ") == std::string_view::npos;
}

/// The decimal mark and what follows it.
std::string_view fractionOf(std::string_view numeral)
{
    return numeral.substr(std::min(numeral.find_first_of(".,"), numeral.size()));
}

/// Like 14 under 1491.5 and 1492.25.
bool lacksDigits(std::string_view cell, std::span<const std::string_view> above)
{
    const auto hasFraction = [](std::string_view other) { return !fractionOf(other).empty(); };
    const auto isLonger = [&](std::string_view other) { return other.size() - fractionOf(other).size() > cell.size(); };
    const std::string_view firstDigit = cell.substr(0, cell.find_first_of("0123456789") + 1);
    const auto startsAlike = [&](std::string_view other) { return other.starts_with(firstDigit); };
    return above.size() >= (std::ranges::all_of(above, hasFraction) ? 2 : fewCells) && !hasFraction(cell) &&
           std::ranges::all_of(above, isLonger) && std::ranges::any_of(above, startsAlike);
}

/// Like 17000 under 1700000001. Numbers as long as Unix times keep their length, so one above is enough.
bool isCutCount(std::string_view cell, std::string_view above)
{
    constexpr std::size_t unixDigits = 10;
    return above.size() >= unixDigits && above.find_first_not_of("0123456789") == std::string_view::npos &&
           cell.size() < above.size() && fractionOf(cell).empty() && above.starts_with(cell.substr(0, 2));
}

/// Like 20.1 under 20.10 and 20.25. Where a writer drops trailing zeros, one number in ten is shorter, so the others
/// must show that this one does not.
bool lacksDecimals(std::string_view cell, std::span<const std::string_view> above)
{
    constexpr std::size_t manyCells = 48;
    if (above.size() < fewCells) {
        return false;
    }
    const std::size_t width = fractionOf(above.front()).size();
    const auto isAsWide = [&](std::string_view other) { return fractionOf(other).size() == width; };
    const auto isPadded = [](std::string_view other) {
        return other.ends_with('0') || other.find_first_of("eE") != std::string_view::npos;
    };
    // Some writers pad all numbers but zero.
    return fractionOf(cell).size() < width && cell != "0" && std::ranges::all_of(above, isAsWide) &&
           (above.size() >= manyCells || std::ranges::any_of(above, isPadded));
}

} // namespace

bool isCutCell(std::string_view cell, std::span<const std::string_view> above)
{
    if (isNumeral(cell)) {
        std::vector<std::string_view> numerals;
        std::ranges::copy_if(above, std::back_inserter(numerals), isNumeral);
        return lacksDigits(cell, numerals) || lacksDecimals(cell, numerals) ||
               (!numerals.empty() &&
                std::ranges::all_of(numerals, [&](std::string_view other) { return isCutCount(cell, other); }));
    }
    const auto isLonger = [&](std::string_view other) { return other.empty() || other.size() > cell.size(); };
    const auto startsWithIt = [&](std::string_view other) { return other.starts_with(cell); };
    return !cell.empty() && above.size() >= fewCells && std::ranges::all_of(above, isLonger) &&
           std::ranges::any_of(above, startsWithIt);
}

} // namespace tidemark
