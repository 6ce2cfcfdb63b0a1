#include "engine/core/time.h"

#include "engine/core/text.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

struct Unit {
    std::string_view name;
    Duration length;
};

constexpr std::array<Unit, 8> units = {
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"min", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}}};

} // namespace

std::optional<Time> toTime(const CivilTime& civil)
{
    using namespace std::chrono;
    const auto within = [](int value, int low, int high) { return value >= low && value <= high; };
    const bool endOfDay = civil.hour == 24 && civil.minute == 0 && civil.second == 0;
    if (!within(civil.year, 1678, 2261) || !within(civil.month, 1, 12) || !within(civil.day, 1, 31) ||
        !(within(civil.hour, 0, 23) || endOfDay) || !within(civil.minute, 0, 59) || !within(civil.second, 0, 60)) {
        return std::nullopt;
    }
    const year_month_day date = year(civil.year) / civil.month / civil.day;
    if (!date.ok()) {
        return std::nullopt;
    }
    return sys_days(date) + hours(civil.hour) + minutes(civil.minute) + seconds(civil.second);
}

void appendTime(std::string& out, Time time)
{
    using namespace std::chrono;
    const sys_days day = floor<days>(time);
    const year_month_day date(day);
    const hh_mm_ss clock(time - day);
    const auto to = std::back_inserter(out);
    fmt::format_to(to, FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), static_cast<int>(date.year()),
                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                   clock.minutes().count(), clock.seconds().count());
    if (clock.subseconds() != 0ns) {
        fmt::format_to(to, FMT_COMPILE(".{:09}"), clock.subseconds().count());
        while (out.ends_with("000")) {
            out.resize(out.size() - 3);
        }
    }
    out += 'Z';
}

std::string formatTime(Time time)
{
    std::string text;
    appendTime(text, time);
    return text;
}

Duration parseDuration(std::string_view text)
{
    text = trimmed(text);
    const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto* const unit = std::ranges::find(units, trimmed(text.substr(split)), &Unit::name);
    const std::optional<double> number = parseNumber(text.substr(0, split));
    if (number && unit != units.end()) {
        const double nanoseconds = std::round(*number * static_cast<double>(unit->length.count()));
        if (nanoseconds >= 1 && nanoseconds < 4e18) {
            return Duration(static_cast<Duration::rep>(nanoseconds));
        }
    }
    throw std::invalid_argument(
        fmt::format("{} is not a length of time above 0, such as 3ms, 10s, 5m, 6h or 2d", inQuotes(text)));
}

std::string formatDuration(Duration duration)
{
    const Unit& unit = *std::ranges::find_if(units, [&](const Unit& u) { return duration % u.length == 0ns; });
    return fmt::format("{}{}", duration / unit.length, unit.name);
}

} // namespace tidemark
