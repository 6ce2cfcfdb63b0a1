#include "engine/formats/numbers/code_survey.h"

#include "engine/core/text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace tidemark {
namespace {

/// 99, 99.9, 99.99, 999, 999.9 and so on, as far as float64 keeps their digits.
bool isRunOfNines(double size)
{
    static const std::vector<double> runs = [] {
        constexpr std::size_t mostDigits = 15;
        std::vector<double> all;
        for (std::size_t whole = 2; whole <= mostDigits; ++whole) {
            for (std::size_t decimals = 0; whole + decimals <= mostDigits; ++decimals) {
                all.push_back(parseNumber(std::string(whole, '9') + '.' + std::string(decimals, '9')).value_or(0));
            }
        }
        return all;
    }();
    // The last two whole digits spare most readings the search.
    return size >= 99 && size < 1e15 && static_cast<std::int64_t>(size) % 100 == 99 &&
           std::ranges::binary_search(runs, size);
}

bool isEndOfAType(double value)
{
    constexpr std::array ends = {-0x1p63, -0x1p31, 1 - 0x1p31, -32768.0,   -32767.0,   -128.0, 127.0,
                                 255.0,   32767.0, 65535.0,    0x1p31 - 1, 0x1p32 - 1, 0x1p63, 0x1p64};
    return std::ranges::binary_search(ends, value);
}

bool isUsualCode(double value)
{
    return std::abs(value) < 99 ? value == -1 : isRunOfNines(value) || isNegativeNines(value) || isEndOfAType(value);
}

bool isCount(double value)
{
    return value >= 0 && value < 0x1p53 && static_cast<double>(static_cast<std::int64_t>(value)) == value;
}

/// It has no branch, so that it runs on vectors. Rounding the limits to the readings' type lets none through wrongly.
template <class Number>
bool areAllBetween(std::span<const Number> readings, double low, double high)
{
    const auto above = static_cast<Number>(low);
    const auto below = static_cast<Number>(high);
    unsigned inside = 0;
    for (const Number reading : readings) {
        inside += static_cast<unsigned>(reading > above) & static_cast<unsigned>(reading < below);
    }
    return inside == readings.size();
}

} // namespace

bool isNegativeNines(double value)
{
    return value < -99 && isRunOfNines(-value);
}

void CodeSurvey::Lowest::add(double value)
{
    if (value < values[2] && value != values[0] && value != values[1]) {
        values = {std::min(value, values[0]), std::clamp(value, values[0], values[1]), std::max(value, values[1])};
    }
}

double CodeSurvey::Lowest::step(std::size_t from) const
{
    return values.at(from + 1) == none ? 0 : values.at(from + 1) - values.at(from);
}

bool CodeSurvey::add(Readings readings)
{
    return readings.visit([this](auto all) { return addAll(all); });
}

/// A reading with three others on either side is no code and changes no verdict, so most need only two comparisons.
template <class Number>
bool CodeSurvey::addAll(std::span<const Number> readings)
{
    if (readings.size() > 1 && !m_allCounts && areAllBetween(readings, m_low.values[2], -m_high.values[2])) {
        return false;
    }
    bool anyNines = false;
    for (const Number reading : readings) {
        if (reading > m_low.values[2] && reading < -m_high.values[2]) [[likely]] {
            m_allCounts = m_allCounts && isCount(reading);
        } else if (std::isfinite(reading)) {
            anyNines = addNearAnEnd(widened(reading)) || anyNines;
        }
    }
    return anyNines;
}

bool CodeSurvey::addNearAnEnd(double reading)
{
    if (isUsualCode(reading)) {
        ++m_candidates[reading];
        return isNegativeNines(reading);
    }
    m_low.add(reading);
    m_high.add(-reading);
    m_allCounts = m_allCounts && isCount(reading);
    m_zeros += reading == 0 ? 1 : 0;
    return false;
}

bool CodeSurvey::isFar(double nines) const
{
    const double size = -nines;
    // One value far below is another code or a spike, and not a series that passes through the nines.
    const std::size_t first = lowest() < 5 * nines ? 1 : 0;
    const double low = m_low.values.at(first);
    if (nines > low) {
        const double gap = nines - highest();
        return gap > size && gap > (highest() - low) / 2;
    }
    // A series that falls in large steps may reach the nines with one more.
    const double gap = low - nines;
    const double step = m_low.step(first) > 0 ? m_low.step(first) : std::abs(low);
    return gap > 0.75 * size || (gap > 0.2 * size && gap > 2 * step);
}

std::vector<double> CodeSurvey::doubtfulCodes() const
{
    std::vector<double> codes;
    for (const auto& [code, count] : m_candidates) {
        if (code == -1 ? isMinusOneAmongCounts(count) : !isNegativeNines(code) && isDoubtful(code, count)) {
            codes.push_back(code);
        }
    }
    return codes;
}

bool CodeSurvey::isDoubtful(double code, std::uint64_t count) const
{
    if (lowest() == Lowest::none) { // With nothing to compare it with, only a sensor that gives nothing else is odd.
        return m_candidates.size() == 1 && count >= 5 && std::abs(code) >= 999;
    }
    const bool above = code > highest();
    // Such small numbers are everyday readings, so they must recur, and lie further from 0 than the rest.
    if (std::abs(code) < 256 && code == std::trunc(code) && (count < 2 || above != (code > 0))) {
        return false;
    }
    const double nearest = above ? highest() : lowest();
    const double gap = above ? code - nearest : nearest - code;
    // The first test keeps 999.9 hPa, the second a saturated sensor, and the third a list of a few prices.
    return gap > 0.6 * std::max(std::abs(code), std::abs(nearest)) && gap > (highest() - lowest()) / 2 &&
           gap > 5 * (above ? m_high : m_low).step(0);
}

/// Whole degrees may fall to -1 too. But they do not rise far, and they pass through 0 on the way.
bool CodeSurvey::isMinusOneAmongCounts(std::uint64_t count) const
{
    return m_allCounts && ((count >= 2 && highest() >= 40) || (count >= 3 && highest() > 10 && count > 2 * m_zeros));
}

} // namespace tidemark
