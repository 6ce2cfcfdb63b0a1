#include "timestamp.h"

#include "cell_text.h"
#include "input_error.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

bool isDigit(char character)
{
    return character >= '0' && character <= '9';
}

/// Consumes text from the front.
class Scanner {
public:
    explicit Scanner(std::string_view text) : m_text(text) {}

    bool done() const { return m_text.empty(); }

    bool take(std::string_view anyOf)
    {
        const bool found = !done() && std::ranges::count(anyOf, m_text.front()) > 0;
        m_text.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string_view digits(std::size_t most = std::string_view::npos)
    {
        std::size_t count = 0;
        while (count < most && count < m_text.size() && isDigit(m_text[count])) {
            ++count;
        }
        const std::string_view found = m_text.substr(0, count);
        m_text.remove_prefix(count);
        return found;
    }

    bool number(int& value, std::size_t fewest, std::size_t most)
    {
        const std::string_view found = digits(most);
        value = 0;
        for (const char digit : found) {
            value = value * 10 + (digit - '0');
        }
        return found.size() >= fewest;
    }

    std::string_view rest() const { return m_text; }

private:
    std::string_view m_text;
};

/// The digits of `whole` and `fraction` as one integer, cut or padded to `places` decimals. Nothing on overflow.
std::optional<std::int64_t> scaled(std::string_view whole, std::string_view fraction, int places)
{
    std::int64_t value = 0;
    const std::size_t length = whole.size();
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(length) + places; ++i) {
        const auto at = static_cast<std::size_t>(i);
        const char digit = at < length ? whole[at] : (at - length < fraction.size() ? fraction[at - length] : '0');
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit - '0', &value)) {
            return std::nullopt;
        }
    }
    return value;
}

/// How far the zone that ends the text is ahead of UTC.
std::optional<Duration> readZone(Scanner& scan)
{
    scan.take(" ");
    if (scan.done() || scan.rest() == "UTC" || scan.rest() == "Z" || scan.rest() == "z") {
        return 0s;
    }
    const bool behind = scan.take("-");
    int hours = 0;
    int minutes = 0;
    if (!(behind || scan.take("+")) || !scan.number(hours, 2, 2)) {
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

/// Year first, with or without separators. Inlining the scanner keeps it in registers.
[[gnu::flatten]] std::optional<Time> readCalendar(std::string_view text)
{
    Scanner scan(text);
    CivilTime civil;
    if (!scan.number(civil.year, 4, 4)) {
        return std::nullopt;
    }
    const bool separated = scan.take("-/.");
    const std::size_t fewest = separated ? 1 : 2;
    if (!scan.number(civil.month, fewest, 2) || scan.take("-/.") != separated || !scan.number(civil.day, fewest, 2)) {
        return std::nullopt;
    }
    Duration fraction = 0s;
    if (!scan.done()) {
        if ((!scan.take("Tt ") && separated) || !scan.number(civil.hour, fewest, 2)) {
            return std::nullopt;
        }
        const auto part = [&](int& value) {
            return (scan.take(":") || (!scan.done() && isDigit(scan.rest().front()))) ? scan.number(value, 2, 2)
                                                                                      : (value = -1, true);
        };
        if (!part(civil.minute) || !part(civil.second)) {
            return std::nullopt;
        }
        if (civil.second >= 0 && scan.take(".,")) {
            fraction = Duration(*scaled({}, scan.digits(), 9));
        }
        civil.minute = std::max(civil.minute, 0);
        civil.second = std::max(civil.second, 0);
    }
    const std::optional<Duration> zone = readZone(scan);
    const std::optional<Time> time = toTime(civil);
    return zone && time ? std::optional(*time + fraction - *zone) : std::nullopt;
}

/// The length of "2026-01-31T12:00:".
constexpr std::size_t minuteLength = 17;

/// What follows the minute in a time of the usual form: "05Z" or "05.250Z".
[[gnu::flatten]] std::optional<Duration> readSeconds(std::string_view text)
{
    Scanner scan(text.substr(std::min(minuteLength, text.size())));
    int seconds = 0;
    if (!scan.number(seconds, 2, 2) || seconds > 59) {
        return std::nullopt;
    }
    const Duration fraction(scan.take(".") ? *scaled({}, scan.digits(), 9) : 0);
    return scan.rest() == "Z" ? std::optional(std::chrono::seconds(seconds) + fraction) : std::nullopt;
}

struct Decimal {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    int exponent = 0;
};

std::optional<Decimal> readDecimal(std::string_view text)
{
    Scanner scan(text);
    Decimal decimal;
    decimal.negative = scan.take("-");
    decimal.whole = scan.digits();
    if (scan.take(".,")) {
        decimal.fraction = scan.digits();
    }
    if (scan.take("eE")) {
        const bool down = scan.take("-");
        scan.take("+");
        if (!scan.number(decimal.exponent, 1, 2)) {
            return std::nullopt;
        }
        decimal.exponent *= down ? -1 : 1;
    }
    const bool hasDigits = !decimal.whole.empty() || !decimal.fraction.empty();
    return scan.done() && hasDigits ? std::optional(decimal) : std::nullopt;
}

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

Duration elapsed(Time from, Time to)
{
    Duration::rep difference = 0;
    if (__builtin_sub_overflow(to.time_since_epoch().count(), from.time_since_epoch().count(), &difference)) {
        return to > from ? Duration::max() : Duration::min();
    }
    return Duration(difference);
}

double toSeconds(Duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

Time TimeReader::read(std::string_view text)
{
    text = trimmed(text);
    if (text.empty()) {
        throw BadRow("the time is empty");
    }
    const std::optional<Duration> seconds = readSeconds(text);
    if (seconds && text.substr(0, minuteLength) == m_minuteText) {
        return m_minute + *seconds;
    }
    const std::optional<Time> time = readDecimal(text) ? readNumber(text) : readCalendar(text);
    if (!time) {
        throw BadRow(fmt::format("{} is not a time such as 2026-01-31T12:00:00Z or Unix seconds, in the years 1678 "
                                 "to 2261",
                                 inQuotes(text)));
    }
    if (seconds && text[minuteLength - 1] == ':' && text.substr(11, 2) != "24") {
        m_minuteText = text.substr(0, minuteLength);
        m_minute = *time - *seconds;
    }
    return *time;
}

Time TimeReader::readParts(std::span<const std::string_view> parts)
{
    const std::string_view last = parts.back();
    const bool lastHasDate = last.size() > 10 && (last[4] == '-' || last[4] == '/');
    if (parts.size() == 1 || lastHasDate) {
        return read(last);
    }
    if (last.size() <= 2) {
        throw BadRow(inQuotes(last) + " is not a time of day such as 15:00");
    }
    m_joined.clear();
    fmt::format_to(std::back_inserter(m_joined), "{}", fmt::join(parts, " "));
    return read(m_joined);
}

std::optional<Time> TimeReader::readNumber(std::string_view text)
{
    const Decimal decimal = *readDecimal(text);
    if (m_numbers != Numbers::Unix) {
        const std::size_t length = decimal.whole.size();
        const bool shaped =
            (length == 8 || length == 12 || length == 14) && (text.starts_with("19") || text.starts_with("20"));
        const std::optional<Time> date = shaped ? readCalendar(text) : std::nullopt;
        if (date || m_numbers == Numbers::Dates) {
            m_numbers = Numbers::Dates;
            return date;
        }
    }
    if (m_numbers == Numbers::Undecided && text.size() == 10 && (text.starts_with("19") || text.starts_with("20")) &&
        readCalendar(text)) {
        throw BadRow(inQuotes(text) + " may be a date and an hour, or Unix seconds; write it in ISO 8601");
    }
    // Each unit takes the numbers that it puts after 1973 and the next smaller unit puts before it.
    const std::int64_t size = scaled(decimal.whole, decimal.fraction, decimal.exponent - 11).value_or(0);
    const int unitDigits = size == 0 ? 9 : (size < 1000 ? 6 : (size < 1'000'000 ? 3 : 0));
    if (m_numbers == Numbers::Unix && unitDigits != m_unitDigits) {
        throw BadRow("by its size, the time " + inQuotes(text) + " is in another unit than the first");
    }
    const std::optional<std::int64_t> nanoseconds =
        scaled(decimal.whole, decimal.fraction, decimal.exponent + unitDigits);
    if (!nanoseconds) {
        return std::nullopt;
    }
    const Time time(Duration(decimal.negative ? -*nanoseconds : *nanoseconds));
    if (time < *toTime({1678, 1, 1}) || time >= *toTime({2261, 12, 31, 24})) {
        return std::nullopt;
    }
    m_numbers = Numbers::Unix;
    m_unitDigits = unitDigits;
    return time;
}

void appendTime(std::string& out, Time time)
{
    using namespace std::chrono;
    const sys_days day = floor<days>(time);
    const year_month_day date(day);
    const hh_mm_ss clock(time - day);
    const auto to = std::back_inserter(out);
    fmt::format_to(to, FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), int(date.year()), unsigned(date.month()),
                   unsigned(date.day()), clock.hours().count(), clock.minutes().count(), clock.seconds().count());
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
