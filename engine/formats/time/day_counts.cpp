#include "engine/formats/time/day_counts.h"

#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

bool isDayCount(std::string_view text)
{
    const double days = text.starts_with('0') ? 0 : parseWithEitherMark(text).value_or(0);
    return days >= 10'000 && days <= 80'000;
}

std::optional<Time> readDayCount(std::string_view text)
{
    using namespace std::chrono;
    const std::optional<double> count = parseWithEitherMark(text);
    if (!count || *count < 0 || *count > 130'000) {
        return std::nullopt;
    }
    constexpr double msInDay = 86'400'000;
    const auto decimals = static_cast<double>(text.size() - std::min(text.find_first_of(".,"), text.size() - 1) - 1);
    // Fewer than four decimals are taken to be exact, since spreadsheets drop trailing zeros.
    const double slack = 0.5 + (decimals < 4 ? 0 : msInDay * std::pow(10.0, -decimals) / 2);
    const double exact = *count * msInDay;
    double rounded = 0;
    for (const double grain : {60'000.0, 1000.0, 1.0}) {
        rounded = std::round(exact / grain) * grain;
        if (std::abs(rounded - exact) <= slack) {
            break;
        }
    }
    return sys_days(1899y / 12 / 30) + milliseconds(std::llround(rounded));
}

bool mayCountDays(std::span<const std::string> times)
{
    std::vector<double> counts;
    for (const std::string& text : times) {
        if (const std::optional<double> count = parseWithEitherMark(text)) {
            counts.push_back(*count);
        }
    }
    // Whole numbers are more often seconds, so they are doubted only from 2000 to 2040, and others from 1970 to 2050.
    const bool whole = std::ranges::all_of(counts, [](double count) { return count == std::floor(count); });
    std::ranges::sort(counts);
    if (counts.empty() || counts.front() < (whole ? 36'526 : 25'569) || counts.back() > (whole ? 51'136 : 54'789)) {
        return false;
    }
    const auto isStepOfDays = [](double earlier, double later) {
        const double step = later - earlier;
        return (step > 0 && step <= 1) || step == 7 || step == 31;
    };
    return counts.front() == counts.back() || std::ranges::adjacent_find(counts, isStepOfDays) != counts.end();
}

} // namespace tidemark
