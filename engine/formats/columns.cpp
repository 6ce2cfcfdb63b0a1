#include "engine/formats/columns.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

namespace tidemark {
namespace {

// Each list is in order of preference.
constexpr auto stationNames = std::to_array<std::string_view>(
    {"station",         "station_id",   "stn",         "sensor",     "sensor_id", "buoy",      "site",
     "symbol",          "station_name", "sensor_name", "buoy_id",    "site_id",   "site_name", "device_id",
     "platform_number", "platform_id",  "ticker",      "product_id", "ship_id",   "site_no"});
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

bool isAmong(std::string_view column, const auto& names)
{
    return std::ranges::any_of(names, [&](std::string_view name) { return sameWords(column, name); });
}

/// Finds a column whose name has commas, which the option's parser has split into a list.
std::optional<std::size_t> findSplitName(const ColumnNames& columns, const std::vector<std::string>& wanted)
{
    const std::vector<std::size_t> found = positions(columns, [&](const std::string& name) {
        return wanted.size() > 1 && name.find(',') != std::string::npos &&
               std::ranges::equal(splitList(name), wanted, sameName);
    });
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

/// Reads a range such as "3-9", or a single number. Columns count from 1.
std::optional<std::pair<std::size_t, std::size_t>> readRange(std::string_view text)
{
    std::pair<std::size_t, std::size_t> range;
    const char* const dash = std::from_chars(text.begin(), text.end(), range.first).ptr;
    if (dash == text.end()) {
        return range.first > 0 ? std::optional(std::pair(range.first, range.first)) : std::nullopt;
    }
    const bool whole = *dash == '-' && std::from_chars(dash + 1, text.end(), range.second).ptr == text.end();
    return whole && range.first > 0 && range.first <= range.second ? std::optional(range) : std::nullopt;
}

/// A column with a usual name, or else the only one that has no other role.
std::size_t findValue(const ColumnNames& columns, const ColumnRoles& roles)
{
    if (const std::optional<std::size_t> usual = findUsual(columns, valueNames)) {
        return *usual;
    }
    const std::vector<std::size_t> left = columnsLeft(columns, roles);
    if (left.empty()) {
        throw ColumnError("choose the column to read with --value; " + listColumns(columns), columns);
    }
    if (left.size() > 1) {
        throw SeveralVariables(fmt::format("choose the column to read with --value, or several with --variables{}; {}",
                                           roles.station.empty() ? ", or give --wide if each is a station" : "",
                                           listColumns(columns)),
                               columns);
    }
    return left.front();
}

} // namespace

std::vector<std::size_t> columnsLeft(const ColumnNames& columns, const ColumnRoles& roles)
{
    std::vector<bool> taken(columns.size());
    for (const auto* const role : {&roles.station, &roles.time, &roles.where, &roles.units, &roles.described}) {
        std::ranges::for_each(*role, [&](std::size_t column) { taken[column] = true; });
    }
    std::vector<std::size_t> left = positions(columns, [](const std::string& name) { return !name.empty(); });
    std::erase_if(left, [&](std::size_t column) { return static_cast<bool>(taken[column]); });
    return left;
}

bool ColumnRoles::uses(std::size_t column) const
{
    return std::ranges::any_of(std::array{&values, &station, &time, &where},
                               [column](const auto* role) { return std::ranges::count(*role, column) > 0; });
}

std::string_view stemOf(std::string_view name)
{
    return trimmed(name.substr(0, name.find_first_of("([,")));
}

bool sameWords(std::string_view column, std::string_view wanted)
{
    if (column.starts_with('<') && column.ends_with('>') && !wanted.starts_with('<')) { // Price files have "<DATE>".
        column = column.substr(1, column.size() - 2);
    }
    const auto bare = [](std::string_view name) {
        std::string text = plainName(name);
        std::erase_if(text, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == '/'; });
        return text;
    };
    constexpr char caseBit = 0x20;
    const auto isPlain = [](unsigned char first) { return first != '_' && first < 0x80; };
    if (column.empty() || wanted.empty() ||
        ((column.front() | caseBit) != (wanted.front() | caseBit) && isPlain(column.front()) &&
         isPlain(wanted.front()))) {
        return false;
    }
    // Each column is compared with some dozens of usual names, so most must fail before anything is copied.
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    const auto isAlnum = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
    const auto [own, other] = std::ranges::mismatch(column, wanted, {}, lower, lower);
    if (own != column.end() && isAlnum(*own) && (other == wanted.end() || isAlnum(*other))) {
        return false;
    }
    const std::string words = bare(wanted);
    return sameName(bare(stemOf(column)), words) || sameName(bare(column), words) ||
           sameName(bare(column.substr(0, column.find_first_of("(["))), words);
}

bool isPattern(std::string_view name)
{
    return name.find_first_of("*?") != std::string_view::npos;
}

std::size_t findColumn(const ColumnNames& columns, std::string_view wanted)
{
    wanted = trimmed(wanted);
    std::vector<std::size_t> found = positions(columns, [&](const std::string& name) { return name == wanted; });
    if (found.empty()) {
        found = positions(columns, [&](const std::string& name) { return sameName(name, wanted); });
    }
    const auto range = readRange(wanted);
    if (found.empty() && range && range->first == range->second && range->first <= columns.size()) {
        return range->first - 1;
    }
    if (found.empty() && !parseNumber(wanted)) {
        found = positions(columns, [&](const std::string& name) { return sameWords(name, wanted); });
    }
    if (found.empty() && !parseNumber(wanted)) {
        found = positions(columns, [&](const std::string& name) {
            return sameName(name.substr(0, 1), wanted.substr(0, 1)) && sameWords(nameWithoutUnit(name), wanted);
        });
    }
    if (found.size() > 1) {
        throw ColumnError(fmt::format("columns {} and {} are both named {}; choose one by its number", found[0] + 1,
                                      found[1] + 1, inQuotes(wanted)),
                          columns);
    }
    if (found.empty()) {
        throw ColumnError(fmt::format("no column {}; {}", inQuotes(wanted), listColumns(columns)), columns);
    }
    return found.front();
}

std::vector<std::size_t> findColumns(const ColumnNames& columns, const std::vector<std::string>& wanted,
                                     const ColumnRoles& taken)
{
    if (const std::optional<std::size_t> whole = findSplitName(columns, wanted)) {
        return {*whole};
    }
    std::vector<std::size_t> all;
    for (const std::string& name : wanted) {
        std::vector<std::size_t> found;
        const auto range = readRange(name);
        if (isPattern(name) && !hasName(columns, name)) {
            const std::string pattern = plainName(name);
            found = columnsLeft(columns, taken);
            std::erase_if(
                found, [&](std::size_t i) { return fnmatch(pattern.c_str(), columns[i].c_str(), FNM_CASEFOLD) != 0; });
        } else if (range && range->first < range->second && range->second <= columns.size() &&
                   !hasName(columns, name)) {
            found.resize(range->second - range->first + 1);
            std::iota(found.begin(), found.end(), range->first - 1);
        }
        if (found.empty()) {
            found = {findColumn(columns, name)};
        }
        all.insert(all.end(), found.begin(), found.end());
    }
    return all;
}

std::optional<std::size_t> findUsual(const ColumnNames& columns, std::span<const std::string_view> names)
{
    auto found = std::ranges::find_if(names, [&](std::string_view name) { return hasName(columns, name); });
    if (found == names.end()) {
        found = std::ranges::find_if(names, [&](std::string_view name) {
            return std::ranges::any_of(columns, [&](const std::string& column) { return sameWords(column, name); });
        });
    }
    return found == names.end() ? std::nullopt : std::optional(findColumn(columns, *found));
}

std::vector<std::size_t> findColumnsOrNone(const ColumnNames& columns, const std::vector<std::string>& wanted)
{
    return wanted == ColumnNames{"none"} && !hasName(columns, "none") ? std::vector<std::size_t>()
                                                                      : findColumns(columns, wanted);
}

std::vector<std::size_t> findStationColumns(const ColumnNames& columns)
{
    const std::optional<std::size_t> usual = findUsual(columns, stationNames);
    return usual ? std::vector{*usual} : std::vector<std::size_t>();
}

ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice)
{
    ColumnRoles known;
    known.time = choice.time.empty() ? findTimeColumns(columns) : findColumns(columns, choice.time);
    return assignRoles(columns, choice, known);
}

void assignStation(const ColumnNames& columns, const ColumnChoice& choice, ColumnRoles& roles)
{
    if (!choice.station.empty()) {
        roles.station = findColumnsOrNone(columns, choice.station);
    } else if (roles.station.empty() && !choice.wide) {
        roles.station = findStationColumns(columns);
    }
    for (const Condition& condition : choice.where) {
        roles.where.push_back(findColumn(columns, condition.field));
    }
}

ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice, ColumnRoles roles)
{
    assignStation(columns, choice, roles);
    if (!choice.values.empty()) {
        roles.values = findColumns(columns, choice.values, roles);
    } else {
        roles.values = choice.wide ? columnsLeft(columns, roles) : std::vector{findValue(columns, roles)};
    }
    if (roles.values.empty()) {
        throw ColumnError("no column is left to be a station; " + listColumns(columns), columns);
    }
    return roles;
}

bool choosesByNumber(const ColumnChoice& choice)
{
    const ColumnNames& chosen = choice.values.empty() ? choice.variables : choice.values;
    if (choice.values.empty() &&
        std::ranges::any_of(chosen, [](const std::string& name) { return name.starts_with('0'); })) {
        return false; // A variable such as 00060 is a parameter's code.
    }
    return !chosen.empty() &&
           std::ranges::all_of(chosen, [](const std::string& name) { return readRange(name).has_value(); });
}

bool isExpectedName(std::string_view name, const ColumnChoice& choice)
{
    const bool named = isAmong(name, choice.values) || isAmong(name, choice.time) || isAmong(name, choice.station) ||
                       (!choice.takesAllVariables() && isAmong(name, choice.variables)) ||
                       sameWords(name, choice.group);
    return (named && !parseNumber(name)) || isAmong(name, stationNames) || isAmong(name, usualTimeNames) ||
           isAmong(name, valueNames);
}

bool hasExpectedName(const ColumnNames& names, const ColumnChoice& choice)
{
    return std::ranges::any_of(names, [&](const std::string& name) { return isExpectedName(name, choice); });
}

bool sameQuantity(std::string_view a, std::string_view b)
{
    a = nameWithoutUnit(a);
    b = nameWithoutUnit(b);
    return sameName(a, b) || (hasName(valueNames, a) && hasName(valueNames, b));
}

ColumnNames namesOf(std::span<const std::size_t> chosen, const ColumnNames& columns)
{
    ColumnNames names(chosen.size());
    std::ranges::transform(chosen, names.begin(), [&](std::size_t column) { return columns[column]; });
    return names;
}

void addNamePart(std::string& name, std::string_view part)
{
    if (!name.empty() && !part.empty()) {
        name += '/';
    }
    name += part;
}

std::string listInQuotes(const std::vector<std::string>& texts)
{
    constexpr std::size_t most = 12;
    std::string list;
    for (std::size_t i = 0; i < std::min(texts.size(), most); ++i) {
        list += (i > 0 ? ", " : "") + inQuotes(texts[i]);
    }
    return texts.size() > most ? list + " and others" : list;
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
