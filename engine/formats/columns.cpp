#include "columns.h"

#include "cell_text.h"
#include "input_error.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

using UsualNames = std::span<const std::string_view>;

// Each in order of preference.
constexpr auto stationNames =
    std::to_array<std::string_view>({"station", "station_id", "stn", "sensor", "sensor_id", "buoy", "site", "symbol"});
constexpr auto timeNames = std::to_array<std::string_view>({"time", "timestamp", "datetime", "date_time", "date"});
constexpr auto valueNames = std::to_array<std::string_view>({"values", "value", "readings", "reading"});

template <class Matches>
std::vector<std::size_t> positions(const ColumnNames& columns, Matches matches)
{
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (matches(columns[i])) {
            found.push_back(i);
        }
    }
    return found;
}

bool hasName(const auto& names, std::string_view wanted)
{
    return std::ranges::any_of(names, [&](std::string_view name) { return sameName(name, wanted); });
}

std::optional<std::size_t> findUsual(const ColumnNames& columns, UsualNames names)
{
    const auto found = std::ranges::find_if(names, [&](std::string_view name) { return hasName(columns, name); });
    return found == names.end() ? std::nullopt : std::optional(findColumn(columns, *found));
}

std::vector<std::size_t> findAll(const ColumnNames& columns, const std::vector<std::string>& wanted)
{
    std::vector<std::size_t> found(wanted.size());
    std::ranges::transform(wanted, found.begin(), [&](const std::string& name) { return findColumn(columns, name); });
    return found;
}

/// A column with a usual name, or else the only one that has no other role.
std::size_t findValue(const ColumnNames& columns, const ColumnRoles& roles)
{
    if (const std::optional<std::size_t> usual = findUsual(columns, valueNames)) {
        return *usual;
    }
    std::vector<std::size_t> left = positions(columns, [](const std::string& name) { return !name.empty(); });
    std::erase_if(left, [&](std::size_t i) { return i == roles.station || std::ranges::count(roles.time, i) > 0; });
    if (left.size() != 1) {
        throw ColumnError("choose the column to read with --value; " + listColumns(columns), columns);
    }
    return left.front();
}

} // namespace

std::size_t findColumn(const ColumnNames& columns, std::string_view wanted)
{
    wanted = trimmed(wanted);
    std::vector<std::size_t> found = positions(columns, [&](const std::string& name) { return name == wanted; });
    if (found.empty()) {
        found = positions(columns, [&](const std::string& name) { return sameName(name, wanted); });
    }
    if (found.size() > 1) {
        throw ColumnError(fmt::format("columns {} and {} are both named {}; choose one by its number", found[0] + 1,
                                      found[1] + 1, inQuotes(wanted)),
                          columns);
    }
    for (std::size_t i = 0; found.empty() && i < columns.size(); ++i) {
        if (wanted == std::to_string(i + 1)) {
            return i;
        }
    }
    if (found.empty()) {
        throw ColumnError(fmt::format("no column {}; {}", inQuotes(wanted), listColumns(columns)), columns);
    }
    return found.front();
}

ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice)
{
    ColumnRoles roles;
    roles.station = choice.station.empty() ? findUsual(columns, stationNames) : findColumn(columns, choice.station);
    if (!choice.time.empty()) {
        roles.time = findAll(columns, choice.time);
    } else if (hasName(columns, "date") && hasName(columns, "time")) {
        roles.time = findAll(columns, {"date", "time"});
    } else if (const std::optional<std::size_t> usual = findUsual(columns, timeNames)) {
        roles.time = {*usual};
    }
    roles.values = choice.values.empty() ? std::vector{findValue(columns, roles)} : findAll(columns, choice.values);
    return roles;
}

bool isExpectedName(std::string_view name, const ColumnChoice& choice)
{
    const bool named = hasName(choice.values, name) || hasName(choice.time, name) || sameName(choice.station, name);
    return (named && !name.empty() && !parseNumber(name)) || hasName(stationNames, name) || hasName(timeNames, name) ||
           hasName(valueNames, name);
}

bool hasExpectedName(const ColumnNames& names, const ColumnChoice& choice)
{
    return std::ranges::any_of(names, [&](const std::string& name) { return isExpectedName(name, choice); });
}

bool sameQuantity(std::string_view a, std::string_view b)
{
    return sameName(a, b) || (hasName(valueNames, a) && hasName(valueNames, b));
}

std::string listColumns(const ColumnNames& columns)
{
    constexpr std::size_t most = 40;
    std::string list = "it has ";
    for (std::size_t i = 0; i < std::min(columns.size(), most); ++i) {
        const std::string shown = inQuotes(columns[i]);
        list += (i > 0 ? ", " : "") + shown.substr(1, shown.size() - 2);
    }
    return columns.size() > most ? fmt::format("{} and {} more", list, columns.size() - most) : list;
}

} // namespace tidemark
