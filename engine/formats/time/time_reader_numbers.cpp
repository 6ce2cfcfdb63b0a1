// The part of TimeReader for times that are written as numbers.

#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/time/counted_time.h"
#include "engine/formats/time/day_counts.h"
#include "engine/formats/time/decimal_text.h"
#include "engine/formats/time/odd_times.h"
#include "engine/formats/time/text_scanner.h"
#include "engine/formats/time/time_reader.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

/// Whether a clock that has been set gives this time. As Unix times in any two units, these years do not overlap.
bool isOfOurDays(Time time)
{
    using namespace std::chrono;
    return time >= sys_days(2001y / 1 / 1) && time < sys_days(2100y / 1 / 1);
}

bool hasDigits(std::string_view text, std::size_t count)
{
    return text.size() == count && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string inThisCentury(std::string_view shortDate)
{
    return std::string("20").append(shortDate);
}

/// Reads "2026" or "202601" as the start of that year or month.
std::optional<WrittenTime> readYearOrMonth(std::string_view text)
{
    if ((!hasDigits(text, 4) && !hasDigits(text, 6)) || text < "17" || text >= "22") {
        return std::nullopt;
    }
    return readCalendar(fmt::format("{}-{}-01", text.substr(0, 4), text.size() == 6 ? text.substr(4) : "01"));
}

/// 200105 may also be 5 January 2020, but 201505 cannot be such a day.
bool areYearsOrMonths(std::span<const std::string> times)
{
    const auto isNoDay = [](std::string_view text) {
        return text.size() == 4 || text.substr(2, 2) == "00" || text.substr(2, 2) > "12";
    };
    return std::ranges::all_of(times, [](std::string_view text) { return readYearOrMonth(text).has_value(); }) &&
           std::ranges::any_of(times, isNoDay);
}

} // namespace

void TimeReader::previewNumbers(std::span<const std::string> times)
{
    if (m_numbers != Numbers::Undecided || m_counted || m_style.tickDigits) {
        return;
    }
    if (m_style.namedAsDate && 2 * std::ranges::count_if(times, isDayCount) > std::ssize(times)) {
        m_numbers = Numbers::Days;
    } else if (m_style.namedAsDate && areYearsOrMonths(times)) {
        m_numbers = Numbers::Dates;
    } else if (mayCountDays(times)) {
        m_numbers = Numbers::DaysOrSeconds;
    }
}

std::optional<WrittenTime> TimeReader::readNumber(std::string_view text)
{
    const DecimalText decimal = *readDecimal(text);
    if (m_counted) {
        const std::optional<std::int64_t> whole =
            decimal.fraction.empty() ? scaled(decimal.whole, {}, std::max(decimal.exponent, 0)) : std::nullopt;
        const long double count = whole && decimal.exponent >= 0
                                      ? static_cast<long double>(decimal.negative ? -*whole : *whole)
                                      : parseWithEitherMark(text).value_or(HUGE_VAL);
        const std::optional<Time> time = m_counted->at(count);
        return time ? std::optional(WrittenTime{*time, true}) : std::nullopt;
    }
    if (m_numbers == Numbers::Undecided && m_style.namedAsDate && !m_style.tickDigits && isDayCount(text)) {
        m_numbers = Numbers::Days;
    }
    if (m_numbers == Numbers::Days) {
        const std::optional<Time> time = readDayCount(text);
        return time ? std::optional(WrittenTime{*time, false}) : std::nullopt;
    }
    if (m_numbers == Numbers::DaysOrSeconds) {
        throw UnclearTime("the time " + inQuotes(text) +
                          " may count a spreadsheet's days, or seconds; give --time-unit excel or --time-unit s");
    }
    if (m_numbers == Numbers::Dates && m_style.namedAsDate && text.size() <= 6) {
        return readYearOrMonth(text);
    }
    if (m_numbers == Numbers::Undecided && m_style.namedAsDate && !m_style.tickDigits && hasDigits(text, 6)) {
        const std::optional<WrittenTime> date =
            readDate(fmt::format("{}/{}/{}", text.substr(0, 2), text.substr(2, 2), text.substr(4)));
        if (date || m_order != DateOrder::Unknown) {
            return date;
        }
    }
    if (m_numbers == Numbers::Undecided && !m_style.tickDigits) {
        recogniseOddDates(text);
    }
    if (m_numbers == Numbers::ShortDates || m_numbers == Numbers::ScientificDates) {
        return readOddDate(text);
    }
    if (m_numbers != Numbers::Unix && m_style.tickDigits.value_or(9) == 9) {
        const std::size_t length = decimal.whole.size();
        const bool withHour = length == 10 && m_order == DateOrder::YearFirst && !m_orderInferred;
        const bool shaped = (length == 8 || withHour || length == 12 || length == 14) &&
                            (text.starts_with("19") || text.starts_with("20"));
        const std::optional<WrittenTime> date = shaped ? readCalendar(text) : std::nullopt;
        if (date || m_numbers == Numbers::Dates) {
            m_numbers = Numbers::Dates;
            return date;
        }
    }
    if (m_numbers == Numbers::Undecided && !m_style.tickDigits && text.size() == 10 &&
        (text.starts_with("19") || text.starts_with("20")) && readCalendar(text)) {
        throw BadRow(inQuotes(text) + " may be a date and an hour, or Unix seconds; give --date-order ymd for the "
                                      "first, or write it in ISO 8601");
    }
    return readUnixTime(decimal, text);
}

/// Looks at the first number. As Unix times, those that are taken for YYMMDDhhmm[ss] would lie after 2035 or before
/// 1983.
void TimeReader::recogniseOddDates(std::string_view text)
{
    const bool shaped = ((hasDigits(text, 10) && text >= "21") || hasDigits(text, 12)) && text < "4";
    if (shaped && readCalendar(inThisCentury(text)) && (text.size() != 12 || text >= "21" || !readCalendar(text))) {
        if (m_order != DateOrder::YearFirst || m_orderInferred) {
            throw UnclearTime(fmt::format("the time {} may be a date with a year of two digits, or Unix time; give "
                                          "--date-order ymd or --time-unit {}",
                                          inQuotes(text), text.size() == 10 ? "s" : "ms"));
        }
        m_numbers = Numbers::ShortDates;
    } else if (m_style.namedAsDate && readScientificDate(text)) {
        if (text.find('.') == 4 && text.size() <= 7 && text.substr(5) >= "01" && text.substr(5) <= "12") {
            throw UnclearTime("the date " + inQuotes(text) +
                              " may have a month, or a fraction of the year; write a month as 2026-01, and a fraction "
                              "with three decimals");
        }
        m_numbers = Numbers::ScientificDates;
    }
}

std::optional<WrittenTime> TimeReader::readOddDate(std::string_view text) const
{
    if (m_numbers == Numbers::ShortDates) {
        return hasDigits(text, 10) || hasDigits(text, 12) ? readCalendar(inThisCentury(text)) : std::nullopt;
    }
    const std::optional<Time> time = readScientificDate(text);
    return time ? std::optional(WrittenTime{*time, false}) : std::nullopt;
}

std::optional<WrittenTime> TimeReader::readUnixTime(const DecimalText& decimal, std::string_view text)
{
    // The size gives the unit: from 10^11 on milliseconds, from 10^14 microseconds and from 10^17 nanoseconds. Each of
    // these limits is a time in 1973.
    const std::int64_t size = scaled(decimal.whole, decimal.fraction, decimal.exponent - 11).value_or(0);
    const int unitDigits = size == 0 ? m_style.tickDigits.value_or(9) : (size < 1000 ? 6 : (size < 1'000'000 ? 3 : 0));
    const std::optional<std::int64_t> nanoseconds =
        scaled(decimal.whole, decimal.fraction, decimal.exponent + unitDigits);
    if (!nanoseconds) {
        return std::nullopt;
    }
    const Time time(Duration(decimal.negative ? -*nanoseconds : *nanoseconds));
    if (time < *toTime({1678, 1, 1}) || time >= *toTime({2261, 12, 31, 24})) {
        return std::nullopt;
    }
    // A feed may change its unit, and a device may count from its start until its clock is set.
    if (m_numbers == Numbers::Unix && unitDigits != m_unitDigits &&
        !(isOfOurDays(time) && (isOfOurDays(m_lastUnixTime) || m_lastUnixTime < Time(std::chrono::years(1))))) {
        throw BadRow("by its size, the time " + inQuotes(text) + " is in another unit than the others");
    }
    m_lastUnixTime = time;
    m_numbers = Numbers::Unix;
    m_unitDigits = unitDigits;
    m_unixUnit = static_cast<std::uint64_t>(scaled("1", {}, unitDigits).value_or(1));
    // Since September 2001, a time has 19 digits as nanoseconds.
    const std::size_t usualDigits = 19 - static_cast<std::size_t>(unitDigits);
    m_unixDigits = decimal.whole.size() == usualDigits && (size > 0 || unitDigits == 9) ? usualDigits : 0;
    return WrittenTime{time, true};
}

/// A quicker way to what readUnixTime() gives, for a number with as many whole digits as the last.
std::optional<Time> TimeReader::readLikeLastUnixTime(std::string_view text)
{
    if (m_unixDigits == 0 || text.size() < m_unixDigits || text.front() == '0') {
        return std::nullopt;
    }
    std::uint64_t whole = 0;
    for (const char character : text.substr(0, m_unixDigits)) {
        const std::uint64_t digit = static_cast<unsigned char>(character) - std::uint64_t{'0'};
        if (digit > 9) {
            return std::nullopt;
        }
        whole = 10 * whole + digit;
    }
    std::uint64_t nanoseconds = whole * m_unixUnit;
    if (text.size() > m_unixDigits) {
        Scanner scan(text.substr(m_unixDigits + 1));
        nanoseconds += static_cast<std::uint64_t>(scan.billionths()) * m_unixUnit / std::nano::den;
        if (text[m_unixDigits] != '.' || !scan.done()) {
            return std::nullopt;
        }
    }
    const Time time(Duration(static_cast<Duration::rep>(nanoseconds)));
    return isOfOurDays(time) ? std::optional(m_lastUnixTime = time) : std::nullopt;
}

} // namespace tidemark
