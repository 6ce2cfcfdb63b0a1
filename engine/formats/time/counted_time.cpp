#include "engine/formats/time/counted_time.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/text_scanner.h"

#include <date/julian.h>
#include <date/tz.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

std::optional<Duration> unitOf(std::string_view word)
{
    constexpr auto units = std::to_array<std::pair<std::string_view, Duration>>({{"day", 24h},
                                                                                 {"d", 24h},
                                                                                 {"hour", 1h},
                                                                                 {"hr", 1h},
                                                                                 {"h", 1h},
                                                                                 {"minute", 1min},
                                                                                 {"min", 1min},
                                                                                 {"second", 1s},
                                                                                 {"sec", 1s},
                                                                                 {"s", 1s},
                                                                                 {"millisecond", 1ms},
                                                                                 {"msec", 1ms},
                                                                                 {"ms", 1ms},
                                                                                 {"microsecond", 1us},
                                                                                 {"us", 1us},
                                                                                 {"µs", 1us},
                                                                                 {"nanosecond", 1ns},
                                                                                 {"ns", 1ns}});
    for (const auto& [name, length] : units) {
        if (sameName(word, name) || (name.size() > 1 && sameName(word, std::string(name) + 's'))) {
            return length;
        }
    }
    return std::nullopt;
}

/// Reads the date after "since". Fields may have one digit, and the year may be far outside the range of a Time, as in
/// "1-1-1 0:0:0".
std::optional<long double> epochNanoseconds(std::string_view text, bool proleptic)
{
    using namespace std::chrono;
    Scanner scan(text);
    CivilTime civil;
    if (!scan.number(civil.year, 1, 4) || !scan.take("-") || !scan.number(civil.month, 1, 2) || !scan.take("-") ||
        !scan.number(civil.day, 1, 2)) {
        return std::nullopt;
    }
    scan.takeAll("T ");
    const bool hasSeconds = scan.number(civil.hour, 1, 2) && scan.take(":") && scan.number(civil.minute, 1, 2) &&
                            scan.take(":") && scan.number(civil.second, 1, 2);
    const Duration fraction(hasSeconds && scan.take(".") ? scan.billionths() : 0);
    scan.takeAll(" ");
    const std::string_view name = scan.letters();
    const std::optional<Duration> offset =
        readOffset(std::string(name.empty() ? "UTC" : name) + (scan.atDigit() ? "+" : "") + std::string(scan.rest()));
    const year_month_day written = year(civil.year) / civil.month / civil.day;
    if (!offset || !written.ok()) {
        return std::nullopt;
    }
    sys_days day(written);
    if (!proleptic && written < 1582y / October / 15) {
        day = date::sys_days(julian::year(civil.year) / civil.month / civil.day);
    }
    const seconds whole = day.time_since_epoch() + hours(civil.hour) + minutes(civil.minute) + seconds(civil.second);
    return static_cast<long double>(whole.count()) * 1e9L + static_cast<long double>((fraction - *offset).count());
}

long double leapSecondsBefore(long double unixNanoseconds)
{
    try {
        const std::vector<date::leap_second>& leaps = date::get_tzdb().leap_seconds;
        if (!leaps.empty()) {
            const date::sys_seconds time(std::chrono::seconds(std::llround(std::floor(unixNanoseconds / 1e9L))));
            return std::ranges::count_if(leaps, [time](const date::leap_second& leap) { return leap.date() <= time; });
        }
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): there is no database, which is said below.
    }
    throw InputError("its calendar has leap seconds, and the system has no list of them; install tzdata");
}

} // namespace

std::optional<CountedTime> CountedTime::parse(std::string_view units, Calendar calendar)
{
    units = trimmed(units);
    const std::size_t end = std::min(units.find(' '), units.size());
    const std::optional<Duration> unit = unitOf(units.substr(0, end));
    const std::string_view rest = trimmed(units.substr(end));
    constexpr std::string_view since = "since ";
    std::optional<long double> epoch = 0;
    if (!rest.empty()) {
        epoch = sameName(rest.substr(0, since.size()), since)
                    ? epochNanoseconds(trimmed(rest.substr(since.size())), calendar != Calendar::Standard)
                    : std::nullopt;
    }
    if (!unit || !epoch) {
        return std::nullopt;
    }
    CountedTime counted;
    counted.m_unit = *unit;
    counted.m_epochNanoseconds = *epoch;
    counted.m_hasLeapSeconds = calendar == Calendar::Utc || calendar == Calendar::Tai;
    if (counted.m_hasLeapSeconds) {
        constexpr long double taiAheadIn1972 = 10;
        const long double leaps = leapSecondsBefore(*epoch);
        counted.m_epochNanoseconds += 1e9L * (calendar == Calendar::Utc ? leaps : -taiAheadIn1972);
    }
    return counted;
}

std::optional<Time> CountedTime::at(long double count) const
{
    const long double grain = m_unit >= 1min ? 1e6L : (m_unit >= 1ms ? 1e3L : 1.0L);
    const long double nanoseconds =
        m_epochNanoseconds + std::round(count * (static_cast<long double>(m_unit.count()) / grain)) * grain;
    constexpr long double furthest = 9.2e18L;
    if (std::isnan(nanoseconds) || std::abs(nanoseconds) >= furthest) {
        return std::nullopt;
    }
    const Duration since(std::llround(nanoseconds));
    return m_hasLeapSeconds ? date::utc_clock::to_sys(date::utc_time<Duration>(since)) : Time(since);
}

} // namespace tidemark
