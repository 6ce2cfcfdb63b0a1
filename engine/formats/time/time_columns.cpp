#include "engine/formats/time/time_columns.h"

#include "engine/core/text.h"
#include "engine/formats/time/counted_time.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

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

/// Finds the offset in a name such as "Date Time, GMT+02:00", which loggers write.
std::string_view zoneInName(std::string_view name)
{
    std::string_view zone = name.substr(std::min({name.find("GMT"), name.find("UTC"), name.size()}));
    zone = zone.substr(0, zone.find_first_of(" )]"));
    return readOffset(zone).value_or(Duration()) != Duration() ? zone : std::string_view();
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
    style.unit = names.size() == 1 ? plainUnit(units.front()) : "";
    for (std::size_t i = 0; i < names.size() && style.zone.empty(); ++i) {
        style.zone = zoneInName(names[i]).empty() ? zoneInName(units[i]) : zoneInName(names[i]);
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

std::optional<std::string> warnOfZone(const TimeStyle& style, const ColumnNames& names)
{
    static const std::regex zone(R"([ ,_(\[](?!GMT)([A-Z]{1,3}[SDE]T|[Ll]ocal)\b)");
    constexpr std::size_t longest = 200;
    for (const std::string& name : names) {
        if (style.zone.empty() && name.size() <= longest && std::regex_search(name, zone)) {
            return fmt::format("warning: times in {} that name no zone are read as UTC; give --timezone, such as "
                               "America/New_York or -05:00",
                               inQuotes(name));
        }
    }
    return std::nullopt;
}

std::optional<std::string> warnOfDayCount(const TimeStyle& style, std::string_view name, std::string_view firstCell)
{
    std::string number(firstCell);
    std::ranges::replace(number, ',', '.');
    const double days = parseNumber(number).value_or(0);
    const bool ofDates = sameName(name.substr(0, 4), "date") || sameName(name, "datum");
    if (!ofDates || days < 10'000 || days > 80'000 || CountedTime::parse(style.unit)) {
        return std::nullopt;
    }
    return fmt::format("warning: {} in {} is read as Unix seconds; if it counts a spreadsheet's days, save the column "
                       "as dates, or add \"(days since 1899-12-30)\" to its name",
                       firstCell, inQuotes(name));
}

} // namespace tidemark
