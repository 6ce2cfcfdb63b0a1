// Dates are scanned here and not by date::parse, which takes 5 to 15 times as long, and this runs for every row.

#include "engine/formats/time/date_text.h"

#include "engine/core/text.h"
#include "engine/formats/time/text_scanner.h"

#include <array>
#include <charconv>
#include <span>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr auto months = std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                                         "august", "september", "october", "november", "december"});
constexpr auto weekdays =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// The position, from 1, of the name that starts with this word of three letters or more; 0 if there is none.
int numberOf(std::string_view word, std::span<const std::string_view> names)
{
    if (word.size() < 3) {
        return 0;
    }
    const auto found = std::ranges::find_if(names, [&](std::string_view name) {
        return name.front() == (word.front() | ' ') && sameName(name.substr(0, word.size()), word);
    });
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// Completes a time with the rest of the text, which must be a zone or be empty.
std::optional<WrittenTime> withZone(const CivilTime& civil, Duration fraction, Scanner& scan)
{
    scan.take(" ");
    const std::optional<Duration> zone = scan.done() ? 0s : readOffset(scan.rest());
    const std::optional<Time> time = toTime(civil);
    return zone && time ? std::optional(WrittenTime{*time + fraction - *zone, !scan.done()}) : std::nullopt;
}

/// Reads "9:30", "09:30:15.5", "9:30 pm" or "9 PM".
bool readClock(Scanner& scan, CivilTime& civil, Duration& fraction)
{
    if (!scan.number(civil.hour, 1, 2)) {
        return false;
    }
    const bool hasMinute = scan.take(":");
    if (hasMinute && !scan.number(civil.minute, 2, 2)) {
        return false;
    }
    if (hasMinute && scan.take(":")) {
        if (!scan.number(civil.second, 2, 2)) {
            return false;
        }
        fraction = Duration(scan.take(".,") ? scan.billionths() : 0);
    }
    Scanner ahead = scan;
    ahead.takeAll(" \xe2\x80\xaf"); // Some libraries put a narrow no-break space here.
    const std::string_view half = ahead.letters();
    if (!isHalfOfDay(half)) {
        return hasMinute;
    }
    scan = ahead;
    const bool valid = civil.hour <= 12;
    civil.hour = civil.hour % 12 + (sameName(half, "pm") ? 12 : 0);
    return valid;
}

struct DateField {
    int value = 0;
    /// 0 for a month's name.
    std::size_t digits = 0;
};
using DateFields = std::array<DateField, 3>;

std::optional<DateFields> readFields(Scanner& scan)
{
    if (Scanner ahead = scan; numberOf(ahead.letters(), weekdays) > 0) {
        scan = ahead;
        scan.takeAll(",. ");
    }
    DateFields fields;
    for (DateField& field : fields) {
        const bool first = &field == fields.data();
        const std::string_view from = scan.rest();
        const bool separated = !first && scan.takeAll("-/., ");
        const std::string_view gap = from.substr(0, from.size() - scan.rest().size());
        if (const std::size_t before = scan.rest().size(); scan.number(field.value, 1, 4)) {
            field.digits = before - scan.rest().size();
            // In "Jan 31 12:15:59", the 12 is an hour and not a year.
            if (field.digits <= 2 && scan.rest().starts_with(':') && gap.ends_with(' ')) {
                return std::nullopt;
            }
            if (!first && !separated && (&field - 1)->digits > 0) {
                return std::nullopt;
            }
            Scanner ahead = scan;
            const std::string_view ending = ahead.letters();
            scan = ending == "st" || ending == "nd" || ending == "rd" || ending == "th" ? ahead : scan;
        } else {
            field.value = numberOf(scan.letters(), months);
        }
    }
    return fields;
}

std::optional<CivilTime> arrange(const DateFields& fields, DateOrder order)
{
    const auto& [first, second, third] = fields;
    if (first.digits == 4) {
        order = DateOrder::YearFirst;
    } else if (first.digits == 0) {
        order = DateOrder::MonthFirst;
    } else if (second.digits == 0 && (order != DateOrder::YearFirst || third.digits == 4)) {
        order = DateOrder::DayFirst;
    }
    const DateField& year = order == DateOrder::YearFirst ? first : third;
    const DateField& month = order == DateOrder::MonthFirst ? first : second;
    const DateField& day = order == DateOrder::DayFirst ? first : (order == DateOrder::MonthFirst ? second : third);
    if (order == DateOrder::Unknown || (year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 ||
        day.digits > 2) {
        return std::nullopt;
    }
    const int century = year.digits == 4 ? 0 : (year.value < 69 ? 2000 : 1900);
    return CivilTime{century + year.value, month.value, day.value};
}

/// Moves the year of C's "Sat Jan 31 12:00:00 2026" in front of the time of day. Empty for any other text.
std::string withYearBeforeClock(std::string_view text)
{
    constexpr std::size_t yearLength = 5; // With its space.
    const std::size_t gap = text.rfind(' ', text.find(':'));
    if (text.size() <= yearLength || isDigit(text.front()) || gap >= text.size() - yearLength ||
        text[text.size() - yearLength] != ' ' || !std::ranges::all_of(text.substr(text.size() - 4), isDigit)) {
        return {};
    }
    return std::string(text.substr(0, gap))
        .append(text.substr(text.size() - yearLength))
        .append(text.substr(gap, text.size() - yearLength - gap));
}

/// Reads what follows "/Date(" in .NET's "/Date(1700000000000+0100)/". The count is in UTC, whatever the offset is.
std::optional<WrittenTime> readDotNetDate(std::string_view text)
{
    std::int64_t milliseconds = 0;
    const std::from_chars_result read = std::from_chars(text.begin(), text.end(), milliseconds);
    const std::string_view rest(read.ptr, text.end());
    constexpr std::int64_t furthest = 9'000'000'000'000;
    if (read.ec != std::errc() || milliseconds < -furthest || milliseconds > furthest || !rest.ends_with(")/") ||
        (rest.size() > 2 && !readOffset(rest.substr(0, rest.size() - 2)))) {
        return std::nullopt;
    }
    return WrittenTime{Time(std::chrono::milliseconds(milliseconds)), true};
}

} // namespace

/// Inlining the scanner keeps it in registers.
[[gnu::flatten]] std::optional<WrittenTime> readCalendar(std::string_view text)
{
    Scanner scan(text);
    CivilTime civil;
    if (!scan.number(civil.year, 4, 4)) {
        return std::nullopt;
    }
    const bool separated = scan.take("-/.");
    const std::size_t fewest = separated ? 1 : 2;
    if (!scan.number(civil.month, fewest, 2)) {
        return std::nullopt;
    }
    if (scan.done() && text.size() == 7 && text[4] == '-') {
        civil.day = 1;
    } else if (scan.take("-/.") != separated || !scan.number(civil.day, fewest, 2)) {
        return std::nullopt;
    }
    Duration fraction = 0s;
    if (!scan.done()) {
        if ((!scan.take("Tt _") && separated) || !scan.number(civil.hour, fewest, 2)) {
            return std::nullopt;
        }
        const auto part = [&](int& value) {
            return scan.take(":") || scan.atDigit() ? scan.number(value, 2, 2) : (value = -1, true);
        };
        if (!part(civil.minute) || !part(civil.second)) {
            return std::nullopt;
        }
        if (civil.minute < 0 && scan.rest().starts_with('-') && text.find('T') == std::string_view::npos) {
            return std::nullopt; // "10-15" is a quarter past ten, and not an hour with an offset.
        }
        if (civil.second >= 0 && scan.take(".,")) {
            fraction = Duration(scan.billionths());
        }
        civil.minute = std::max(civil.minute, 0);
        civil.second = std::max(civil.second, 0);
    }
    return withZone(civil, fraction, scan);
}

std::optional<WrittenTime> readWrittenDate(std::string_view text, DateOrder order)
{
    if (constexpr std::string_view dotNet = "/Date("; text.starts_with(dotNet)) {
        return readDotNetDate(text.substr(dotNet.size()));
    }
    const std::string moved = withYearBeforeClock(text);
    Scanner scan(moved.empty() ? text : moved);
    const std::optional<DateFields> fields = readFields(scan);
    std::optional<CivilTime> civil = fields ? arrange(*fields, order) : std::nullopt;
    Duration fraction = 0s;
    if (!civil || (!scan.done() && !(scan.takeAll("T,:_ ") && readClock(scan, *civil, fraction)))) {
        return std::nullopt;
    }
    return withZone(*civil, fraction, scan);
}

std::optional<Duration> readOffset(std::string_view text)
{
    Scanner scan(text);
    const std::string_view name = scan.letters();
    if (!name.empty() && name != "Z" && name != "z" && !sameName(name, "UTC") && !sameName(name, "GMT")) {
        return std::nullopt;
    }
    if (scan.done()) {
        return name.empty() ? std::nullopt : std::optional<Duration>(0s);
    }
    const bool behind = scan.take("-");
    int hours = 0;
    int minutes = 0;
    if (!(behind || scan.take("+")) || !scan.number(hours, name.empty() ? 2 : 1, 2)) {
        return std::nullopt;
    }
    if ((scan.take(":") || !scan.done()) && !scan.number(minutes, 2, 2)) {
        return std::nullopt;
    }
    if (!scan.done() || hours > 23 || minutes > 59) {
        return std::nullopt;
    }
    return std::chrono::minutes(hours * 60 + minutes) * (behind ? -1 : 1);
}

bool looksLikeDate(std::string_view text)
{
    // "1.2.30" is more likely a version.
    const bool shortAndDotted = text.size() <= 7 && text.find('.') != std::string_view::npos;
    if (text.size() < 6 || shortAndDotted) {
        return false;
    }
    // Most names are ruled out by their first word.
    const std::string_view word = Scanner(text).letters();
    if (!word.empty() && numberOf(word, months) == 0 && numberOf(word, weekdays) == 0) {
        return false;
    }
    return !parseNumber(text) && (readCalendar(text) || readWrittenDate(text, DateOrder::DayFirst) ||
                                  readWrittenDate(text, DateOrder::MonthFirst));
}

bool isHalfOfDay(std::string_view text)
{
    return sameName(text, "am") || sameName(text, "pm");
}

bool looksLikeClock(std::string_view text)
{
    Scanner scan(text);
    CivilTime civil{2000, 1, 1};
    Duration fraction = 0s;
    return readClock(scan, civil, fraction) && withZone(civil, fraction, scan);
}

} // namespace tidemark
