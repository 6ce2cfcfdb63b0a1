#include "engine/formats/time/time_parts.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/day_counts.h"
#include "engine/formats/time/text_scanner.h"

#include <fmt/format.h>

#include <array>

namespace tidemark {
namespace {

constexpr std::size_t isoDateLength = 10;

bool isWhole(std::string_view text)
{
    return !text.empty() && std::ranges::all_of(text, isDigit);
}

/// Tables that have been through a data frame write 5 as "5.0".
std::string_view withoutPointZero(std::string_view text)
{
    return text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
}

std::size_t clockDigitsOf(std::string_view whole)
{
    return whole.size() > 4 ? 6 : (whole.size() > 2 ? 4 : 2);
}

struct DateAndClock {
    explicit DateAndClock(std::string_view text) : date(text)
    {
        if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
            const std::size_t gap = std::min(text.find_last_not_of("0123456789", colon - 1), colon);
            date = text.substr(0, gap);
            clock = text.substr(gap + 1);
        }
    }

    std::string_view date;
    std::string_view clock;
};

/// Whether this is one of the dates that spreadsheets and data frames put in front of a bare time of day.
bool isPlaceholder(std::string_view date)
{
    constexpr auto firstDays =
        std::to_array<CivilTime>({{1899, 12, 30}, {1899, 12, 31}, {1900, 1, 1}, {1904, 1, 1}, {1970, 1, 1}});
    if (date.find("18") == std::string_view::npos && date.find("19") == std::string_view::npos) {
        return false;
    }
    const std::optional<WrittenTime> dayFirst = readWrittenDate(date, DateOrder::DayFirst);
    const std::optional<WrittenTime> day = dayFirst ? dayFirst : readWrittenDate(date, DateOrder::MonthFirst);
    return day && std::ranges::any_of(firstDays, [&](const CivilTime& first) { return toTime(first) == day->time; });
}

/// Spreadsheets append midnight to a bare date. Returns the zone after that midnight, or nothing for any other time of
/// day.
std::optional<std::string_view> zoneAfterMidnight(std::string_view clock)
{
    Scanner scan(clock);
    const bool twelve = clock.starts_with("12:");
    scan.digits(twelve ? 2 : 0);
    scan.takeAll("0:. ");
    if (scan.atDigit() || (twelve && !sameName(scan.letters(), "am"))) {
        return std::nullopt;
    }
    return scan.rest();
}

} // namespace

std::size_t TimeParts::partsOfDate(Parts parts) const
{
    const std::string_view first = withoutPointZero(parts.front());
    return m_dayOfYear ? 2 : (parts.size() >= 3 && (first.size() <= 4 || std::ranges::none_of(first, isDigit)) ? 3 : 1);
}

/// Whether it is a day, a month and a year of two digits each, in some order. Among such dates, one of five digits has
/// lost its leading zero, and is not a spreadsheet's count of days.
bool TimeParts::isShortDate(std::string_view date)
{
    const bool isShort = (date.size() == 6 || (date.size() == 5 && m_hasShortDates)) && isWhole(date);
    m_hasShortDates = m_hasShortDates || isShort;
    return isShort;
}

void TimeParts::preview(Parts parts)
{
    isShortDate(parts.front());
    if (const std::string_view last = withoutPointZero(parts.back());
        parts.size() == partsOfDate(parts) + 1 && isWhole(last) && last.size() <= 6) {
        m_clockDigits = std::max(m_clockDigits, clockDigitsOf(last));
    }
}

std::string_view TimeParts::join(Parts parts)
{
    if (int hour = 0; parts.size() > 2 && isHalfOfDay(parts.back()) &&
                      Scanner(parts[parts.size() - 2]).number(hour, 1, 2) && hour > 12) {
        parts = parts.first(parts.size() - 1); // A clock of 24 hours, beside a column that names the shift.
    }
    const std::string_view last = parts.back();
    const bool dated = last.size() > isoDateLength && !looksLikeClock(last) && looksLikeDate(last);
    const bool counted = Scanner(last).digits().size() >= 9;
    if (counted || (dated && !isPlaceholder(DateAndClock(last).date))) {
        return last;
    }
    if (std::ranges::any_of(parts, &std::string_view::empty)) {
        throw BadRow("a part of the time is empty");
    }
    const std::size_t ofDate = partsOfDate(parts);
    std::string_view zone;
    m_text.clear();
    if (ofDate == 2) {
        appendDayOfYear(withoutPointZero(parts[0]), withoutPointZero(parts[1]));
    } else if (ofDate == 3) {
        fmt::format_to(std::back_inserter(m_text), "{}-{}-{}", withoutPointZero(parts[0]), withoutPointZero(parts[1]),
                       withoutPointZero(parts[2]));
    } else if (isShortDate(parts[0])) {
        m_text.assign(6 - parts[0].size(), '0').append(parts[0]).insert(4, "/").insert(2, "/");
    } else if (parts[0].size() != isoDateLength && isDayCount(parts[0])) {
        if (appendDayCount(parts[0], parts.size() == 2 ? last : "")) {
            return m_text;
        }
    } else if (const std::string_view date = parts[0]; date.size() == 8 && isWhole(date)) {
        fmt::format_to(std::back_inserter(m_text), "{}-{}-{}", date.substr(0, 4), date.substr(4, 2), date.substr(6));
    } else {
        const DateAndClock own(date);
        const std::optional<std::string_view> after = zoneAfterMidnight(own.clock);
        if (!after) {
            return date;
        }
        m_text = own.date;
        zone = *after;
    }
    if (dated) {
        m_text.append(" ").append(DateAndClock(last).clock);
    } else if (parts.size() > ofDate) {
        m_text += ' ';
        appendClock(parts.subspan(ofDate));
        m_text += last.find_first_of("Z+-") == std::string_view::npos ? zone : "";
    }
    return m_text;
}

/// Appends a spreadsheet's day, and returns true if it has appended the clock too, that being a fraction of a day.
bool TimeParts::appendDayCount(std::string_view day, std::string_view clock)
{
    const auto dayOf = [](Time time) { return std::chrono::floor<std::chrono::days>(time); };
    const bool fraction = clock.starts_with("0.") || clock.starts_with("0,") || isDayCount(clock);
    const std::optional<Time> ofClock = fraction ? readDayCount(clock) : std::nullopt;
    appendTime(m_text, dayOf(readDayCount(day).value_or(Time())) + (ofClock ? *ofClock - dayOf(*ofClock) : Duration()));
    m_text.resize(ofClock ? m_text.size() - 1 : isoDateLength); // It has no zone.
    return ofClock.has_value();
}

void TimeParts::appendDayOfYear(std::string_view year, std::string_view day)
{
    CivilTime first{0, 1, 1};
    int number = 0;
    const bool whole = isWhole(year) && year.size() == 4 && Scanner(year).number(first.year, 4, 4) && isWhole(day) &&
                       day.size() <= 3 && Scanner(day).number(number, 1, 3);
    if (const std::optional<Time> start = whole ? toTime(first) : std::nullopt; start && number <= 366) {
        appendTime(m_text, *start + std::chrono::days(number - 1));
        m_text.resize(isoDateLength);
    }
    if (m_text.empty() || !m_text.starts_with(year)) {
        throw BadRow(fmt::format("{} is not a whole day of the year {}", inQuotes(day), inQuotes(year)));
    }
}

/// The parts are a time of day, an hour, "930", "093015", "093015.25", or an hour, a minute and a second.
void TimeParts::appendClock(Parts parts)
{
    const std::string_view first = withoutPointZero(parts.front());
    if (parts.size() == 1 && first.find('.') == 6 && isWhole(first.substr(0, 6))) {
        fmt::format_to(std::back_inserter(m_text), "{}:{}:{}", first.substr(0, 2), first.substr(2, 2), first.substr(4));
    } else if (!isWhole(first) || first.size() > 6) {
        fmt::format_to(std::back_inserter(m_text), "{}", fmt::join(parts, " "));
    } else if (parts.size() == 1) {
        appendDigits(first);
    } else {
        m_text += first;
        for (const std::string_view part : parts.subspan(1)) {
            m_text.append(std::min(part.find('.'), part.size()) == 1 ? ":0" : ":").append(withoutPointZero(part));
        }
    }
}

void TimeParts::appendDigits(std::string_view digits)
{
    if (clockDigitsOf(digits) > m_clockDigits) {
        if (m_clockDigitsUsed) {
            throw BadRow(fmt::format("the time of day {} does not go with the first ones, which were read as {}; "
                                     "write all with their leading zeros",
                                     inQuotes(digits), m_clockDigits == 2 ? "hours" : "hhmm"));
        }
        m_clockDigits = clockDigitsOf(digits);
    }
    m_clockDigitsUsed = m_clockDigitsUsed || digits.find_first_not_of('0') != std::string_view::npos;
    const std::string padded = fmt::format("{:0>{}}00", digits, m_clockDigits);
    m_text.append(padded, 0, 2).append(":").append(padded, 2, 2);
    if (m_clockDigits == 6) {
        m_text.append(":").append(padded, 4, 2);
    }
}

} // namespace tidemark
