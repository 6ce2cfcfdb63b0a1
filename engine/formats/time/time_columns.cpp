#include "engine/formats/time/time_columns.h"

#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>

namespace tidemark {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto dateNames = std::to_array<std::string_view>({"date"});
constexpr auto timeOfDayNames = std::to_array<std::string_view>({"time"});
constexpr auto yearNames = std::to_array<std::string_view>({"year", "yr", "yyyy"});
constexpr auto monthNames = std::to_array<std::string_view>({"month", "mo"});
constexpr auto dayNames = std::to_array<std::string_view>({"day", "dy", "dd"});
constexpr auto dayOfYearNames = std::to_array<std::string_view>({"doy", "day_of_year", "yday", "jday", "julian_day"});
constexpr auto hourNames = std::to_array<std::string_view>({"hour", "hr", "hh", "hhmm", "hour_minute"});
constexpr auto minuteNames = std::to_array<std::string_view>({"minute", "mn", "min"});
constexpr auto secondNames = std::to_array<std::string_view>({"second", "sec", "ss"});
constexpr auto maximumNames = std::to_array<std::string_view>({"max"});

/// The columns of these parts, up to the first part that the table lacks. "min" beside "max" is not the minute.
std::vector<std::size_t> findParts(const ColumnNames& columns, std::initializer_list<Names> parts)
{
    std::vector<std::size_t> found;
    for (const Names names : parts) {
        const std::optional<std::size_t> column = findUsual(columns, names);
        if (!column || (sameWords(columns[*column], "min") && findUsual(columns, maximumNames))) {
            break;
        }
        found.push_back(*column);
    }
    return found;
}

std::vector<std::size_t> findDate(const ColumnNames& columns)
{
    for (const std::initializer_list<Names> parts :
         {std::initializer_list<Names>{dateNames}, {yearNames, monthNames, dayNames}, {yearNames, dayOfYearNames}}) {
        if (std::vector<std::size_t> found = findParts(columns, parts); found.size() == parts.size()) {
            return found;
        }
    }
    return {};
}

bool startsWith(const ColumnNames& names, std::initializer_list<Names> parts)
{
    return names.size() >= parts.size() &&
           std::ranges::equal(std::span(names).first(parts.size()), parts,
                              [](const std::string& name, Names part) { return findUsual({name}, part).has_value(); });
}

/// Finds the zone in a name such as "Date Time, GMT+02:00", "Time (EDT)" or "Time (Europe/Berlin)".
void takeZoneOfName(TimeStyle& style, const std::string& name)
{
    std::string spaced = name;
    std::ranges::replace_if(
        spaced, [](char c) { return std::string_view("()[],").find(c) != std::string_view::npos; }, ' ');
    for (const std::string& word : splitList(spaced, ' ')) {
        const std::string_view offset =
            std::string_view(word).substr(std::min({word.find("GMT"), word.find("UTC"), word.size()}));
        if (readOffset(offset).value_or(Duration()) != Duration()) {
            style.zone = offset;
            return;
        }
        if (word.find('/') != std::string::npos && looksLikeZone(word)) {
            style.zone = word;
            return;
        }
    }
    std::ranges::replace_if(spaced, [](char c) { return c == '_' || c == '/' || c == '.' || c == '-'; }, ' ');
    std::vector<const ZoneAbbreviation*> named;
    for (const std::string& word : splitList(spaced, ' ')) {
        if (const ZoneAbbreviation* const known = findZoneAbbreviation(word)) {
            named.push_back(known);
        }
    }
    if (named.size() == 1 && named.front()->meaning == ZoneAbbreviation::Meaning::Fixed) {
        style.zone = named.front()->offset;
    } else if (!saysUtc(name) &&
               (!named.empty() ||
                hasWord(name, {"local",   "localtime", "lst",      "ldt",     "lt",  "et",   "ct",  "pt",
                               "eastern", "central",   "mountain", "pacific", "est", "edt",  "cst", "cdt",
                               "mst",     "mdt",       "pst",      "pdt",     "cet", "cest", "aest"}))) {
        style.unclearZone = name;
    }
}

std::optional<int> tickDigitsOf(std::string_view name)
{
    if (hasWord(name, {"ms", "msec", "millis", "milliseconds"})) {
        return 6;
    }
    if (hasWord(name, {"usec", "micros", "microseconds"}) || name.ends_with("_us")) {
        return 3;
    }
    if (hasWord(name, {"ns", "nanos", "nanoseconds"})) {
        return 0;
    }
    return hasWord(name, {"s", "sec", "secs", "seconds", "elapsed", "uptime"}) ? std::optional(9) : std::nullopt;
}

} // namespace

std::vector<std::size_t> findTimeColumns(const ColumnNames& columns)
{
    const std::optional<std::size_t> usual = findUsual(columns, usualTimeNames);
    if (usual && !sameWords(columns[*usual], "date") && !sameWords(columns[*usual], "time")) {
        return {*usual};
    }
    std::vector<std::size_t> found = findDate(columns);
    std::vector<std::size_t> ofDay = findParts(columns, {timeOfDayNames});
    if (ofDay.empty() && !found.empty()) {
        ofDay = findParts(columns, {hourNames, minuteNames, secondNames});
    }
    found.insert(found.end(), ofDay.begin(), ofDay.end());
    return found;
}

TimeStyle styleByNames(TimeStyle style, const ColumnNames& names, const ColumnNames& units)
{
    style.zoneIsLast = names.size() > 1 && (style.zoneIsLast || namesZone(names.back()));
    style.zoneInMinutes = style.zoneIsLast && saysMinutes(names.back());
    const std::size_t parts = names.size() - (style.zoneIsLast ? 1 : 0);
    if (parts == 1 && style.unit.empty()) {
        style.unit = plainUnit(units.front());
        style.namedAsDate = namesDate(names.front()) || sameName(names.front(), "year");
        style.tickDigits = tickDigitsOf(names.front());
    }
    for (std::size_t i = 0; i < 2 * parts && style.zone.empty(); ++i) {
        takeZoneOfName(style, i < parts ? names[i] : units[i - parts]);
    }
    style.dayOfYear = startsWith(names, {yearNames, dayOfYearNames});
    for (const auto& [order, named] :
         {std::pair(DateOrder::YearFirst, startsWith(names, {yearNames, monthNames, dayNames})),
          std::pair(DateOrder::DayFirst, startsWith(names, {dayNames, monthNames, yearNames})),
          std::pair(DateOrder::MonthFirst, startsWith(names, {monthNames, dayNames, yearNames}))}) {
        if (named) {
            style.order = order;
            style.orderInferred = false;
        }
    }
    return style;
}

bool saysUtc(std::string_view name)
{
    return hasWord(name, {"utc", "gmt", "zulu"});
}

bool saysMinutes(std::string_view name)
{
    return hasWord(name, {"min", "mins", "minutes"});
}

bool namesZone(std::string_view name)
{
    return hasWord(name,
                   {"tz", "timezone", "tzid", "tzname", "tzoffset", "utcoffset", "gmtoffset", "gmtoff", "zeitzone"}) ||
           (hasWord(name, {"time"}) && hasWord(name, {"zone"})) || (saysUtc(name) && hasWord(name, {"offset"}));
}

bool namesDate(std::string_view name)
{
    return hasWord(name, {"date", "datetime", "datum", "fecha", "dato"});
}

} // namespace tidemark
