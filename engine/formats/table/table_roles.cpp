#include "engine/formats/table/table_roles.h"

#include "engine/core/input_error.h"
#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/label_names.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units/measured_cell.h"
#include "engine/formats/units/named_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

bool numbersRows(const TableShape& shape, std::size_t column)
{
    const std::string& name = shape.columns[column];
    if (name.starts_with("Unnamed: ") || name == "...1") {
        return true;
    }
    const auto isName = [&](std::string_view usual) { return sameName(name, usual); };
    if (std::ranges::none_of(std::array{"index", "level_0", "#", "row", "record", "no", "no."}, isName)) {
        return false;
    }
    return countsUp(shape, column);
}

/// The columns that describe a row's readings, and so are neither readings nor a wide table's stations.
std::vector<std::size_t> findDescriptions(const TableShape& shape, std::span<const std::size_t> time)
{
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < shape.columns.size(); ++column) {
        const std::string& name = shape.columns[column];
        const auto isTime = [](std::string_view cell) {
            return (cell.size() >= 8 && looksLikeDate(cell)) || looksLikeClock(cell);
        };
        const bool otherTimes = std::ranges::count(time, column) == 0 && shape.holds(column, isTime);
        const bool remarks = hasOnlyWords(name, {"remark", "remarks", "comment", "comments", "note", "notes"}, {}) &&
                             !shape.holds(column, looksLikeValue);
        if (name.ends_with("_cd") || numbersRows(shape, column) || holdsVariables(shape, column) || otherTimes ||
            remarks) {
            found.push_back(column);
        }
    }
    return found;
}

bool meansAColumn(const ColumnNames& columns, std::string_view wanted)
{
    const auto isStem = [&](const std::string& name) { return sameWords(nameWithoutUnit(name), wanted); };
    return isPattern(wanted) || std::ranges::any_of(columns, isStem) ||
           std::ranges::any_of(columns, [&](const std::string& name) { return sameWords(name, stemOf(wanted)); });
}

/// The results of InfluxDB's queries have columns of its own, and tags.
bool isQueryResult(const ColumnNames& columns)
{
    const auto has = [&](std::string_view name) { return std::ranges::count(columns, name) > 0; };
    return has("_time") && (has("_value") || has("_measurement") || has("table"));
}

std::vector<std::size_t> possibleTags(const ColumnNames& columns)
{
    std::vector<std::size_t> tags;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::string& name = columns[column];
        if (!name.empty() && !name.starts_with('_') && name != "result" && name != "table" && name != "unit" &&
            !namesVariables(name)) {
            tags.push_back(column);
        }
    }
    return tags;
}

} // namespace

bool countsUp(const TableShape& shape, std::size_t column)
{
    const std::vector<std::string_view> cells = shape.cellsOf(column);
    return cells.size() > 1 && std::ranges::adjacent_find(cells, [](std::string_view a, std::string_view b) {
                                   return parseNumber(b).value_or(-1) != parseNumber(a).value_or(0) + 1;
                               }) == cells.end();
}

bool holdsVariables(const TableShape& shape, std::size_t column)
{
    const std::string& name = shape.columns[column];
    if (!namesVariables(name)) {
        return false;
    }
    // Under these names there may be readings. Under the others, even numbers are codes.
    const bool sure = hasWord(name, {"name", "id", "code", "cd", "type"}) || name == "_field" ||
                      name == "_measurement" ||
                      (shape.cellsOf(column).empty() && !hasWord(name, {"quantity", "measure", "measurement", "var"}));
    const auto isWord = [](std::string_view cell) { return static_cast<unsigned char>(cell.front()) > '9'; };
    const bool numbersEach = hasWord(name, {"measurement", "measure"}) && hasWord(name, {"id"});
    return !numbersEach && (sure || shape.holds(column, isWord));
}

std::string anySeriesOf(const std::string& name)
{
    const std::size_t mark = name.find('_');
    const bool coded = mark != std::string::npos && mark > 0 && (name.size() - mark) % 6 == 0 &&
                       name.find_first_not_of("0123456789_") == std::string::npos;
    return coded ? '*' + name.substr(mark) : name;
}

std::optional<std::size_t> findLabelColumn(const TableShape& shape, std::string_view variable)
{
    const ColumnNames& columns = shape.columns;
    const auto isWanted = [&](std::string_view label) { return sameWords(label, variable); };
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if ((namesVariables(columns[column]) || hasOnlyWords(columns[column], {"type", "kind", "name", "key"}, {})) &&
            std::ranges::any_of(shape.cellsOf(column), isWanted)) {
            return column;
        }
    }
    // The wanted variable may first occur after the rows seen so far. A measurement is a group of fields, so it is the
    // last choice.
    for (const bool groups : {false, true}) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            if (holdsVariables(shape, column) && hasWord(columns[column], {"measurement"}) == groups) {
                return column;
            }
        }
    }
    return std::nullopt;
}

TableRoles::TableRoles(const TableShape& shape, const ColumnChoice& choice, std::vector<std::size_t> ofUnits,
                       std::optional<std::size_t> labels)
    : variable(labels), m_choice(choice)
{
    units = std::move(ofUnits);
    const ColumnNames& columns = shape.columns;
    TableTimes times = findTableTimes(shape, choice);
    zoneIsLast = times.zoneIsLast;
    monthly = times.monthly;
    time = std::move(times.columns);
    described = findDescriptions(shape, time);
    findVariable(shape);
    findGroup(columns, *this);
    const bool leavesValuesOpen = !variable && choice.values.empty() && !choice.variables.empty();
    if (shape.isNumbered && choice.values.empty() && !choice.wide) {
        std::vector<std::size_t> text = shape.columnsOfText();
        std::erase_if(text, [this](std::size_t column) {
            return uses(column) || column == group || std::ranges::count(units, column) > 0;
        });
        station = text.size() == 1 ? text : std::vector<std::size_t>();
    } else if (choice.station.empty() && !choice.wide && isQueryResult(columns)) {
        const std::vector<std::size_t> tags = findTags(shape);
        const std::vector<std::size_t> usual = findStationColumns(columns);
        const auto follows = [&](std::size_t tag) { return shape.determines(usual.front(), tag); };
        tagged = true;
        m_allTags = usual.empty() || !std::ranges::all_of(tags, follows);
        station = m_allTags ? tags : usual;
    }
    if (leavesValuesOpen) {
        assignStation(columns, m_choice, *this);
        return;
    }
    try {
        static_cast<ColumnRoles&>(*this) = assignRoles(columns, m_choice, *this);
    } catch (const ColumnError& lack) {
        if (shape.rows.empty() && std::ranges::any_of(columns, isMeasuredCell)) {
            throw ColumnError(fmt::format("{} (if that line is no header, give --no-header)", lack.what()), columns);
        }
        if (!shape.isNumbered) {
            throw;
        }
        throw ColumnError(fmt::format("its first row holds numbers, so its {0} columns go by number from 1: give "
                                      "--value 2 or --value 1-{0}, or --wide if each is a station; or read lines like "
                                      "b2,2.5,2.7 with --no-header",
                                      columns.size()),
                          columns);
    }
    remember(columns);
}

/// Where fields are columns too, the tags are those that the annotation says, or else those of text.
std::vector<std::size_t> TableRoles::findTags(const TableShape& shape)
{
    std::vector<std::size_t> tags = possibleTags(shape.columns);
    if (std::ranges::count(shape.columns, "_value") == 0) {
        std::erase_if(tags, [&](std::size_t column) {
            return column < shape.groupKey.size() ? shape.groupKey[column] != "true" : !shape.holdsText(column);
        });
    }
    return tags;
}

/// A --value that is no column may name some rows of a long table.
void TableRoles::findVariable(const TableShape& shape)
{
    const ColumnNames& columns = shape.columns;
    const auto isColumn = [&](const std::string& wanted) { return meansAColumn(columns, wanted); };
    if (m_choice.variables.empty() && !m_choice.values.empty() && !shape.isNumbered && !choosesByNumber(m_choice) &&
        std::ranges::none_of(m_choice.values, isColumn)) {
        variable = findLabelColumn(shape, m_choice.values.front());
    }
    if (variable && m_choice.values.size() > 1) {
        throw ColumnError(
            fmt::format(
                "each row holds one variable, which {} names; choose one with --value, or several with --variables",
                inQuotes(columns[*variable])),
            columns);
    }
    if (variable) {
        described.push_back(*variable);
        m_variableName = columns[*variable];
        m_choice.values.clear();
    }
}

void TableRoles::findGroup(const ColumnNames& columns, ColumnRoles& roles)
{
    if (m_choice.group.empty()) {
        return;
    }
    if (m_choice.wide) {
        throw ColumnError(
            "with --wide a row has many stations, so --group does not apply; give their groups with --stations",
            columns);
    }
    group = findColumn(columns, m_choice.group);
    roles.described.push_back(*group);
}

void TableRoles::remember(const ColumnNames& columns)
{
    if (!m_choice.wide && std::ranges::none_of(m_choice.values, isPattern)) {
        const bool found = m_choice.values.empty();
        m_choice.values = namesOf(values, columns);
        m_choice.values.front() = found ? anySeriesOf(m_choice.values.front()) : m_choice.values.front();
    }
    m_choice.station = station.empty() ? m_choice.station : namesOf(station, columns);
    m_choice.time = namesOf(time, columns);
    std::ranges::copy(namesOf(described, columns), std::inserter(m_described, m_described.end()));
}

void TableRoles::follow(const ColumnNames& columns, std::vector<std::size_t> ofUnits)
{
    ColumnChoice choice = m_choice;
    const auto isThere = [&](const std::string& name) { return std::ranges::count(columns, name) > 0; };
    if (tagged && isThere("_value") && (m_allTags || !std::ranges::all_of(choice.station, isThere))) {
        choice.station = namesOf(possibleTags(columns), columns);
    }
    for (std::string& name : choice.values) { // The header may give a value another unit.
        name = isThere(name) ? name : std::string(nameWithoutUnit(name));
    }
    ColumnRoles found;
    found.units = std::move(ofUnits);
    found.time = findColumns(columns, choice.time);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (columns[column].ends_with("_cd") || m_described.contains(columns[column])) {
            found.described.push_back(column);
        }
    }
    findGroup(columns, found);
    found = assignRoles(columns, choice, found);
    if (variable) {
        variable = findColumn(columns, m_variableName);
    }
    static_cast<ColumnRoles&>(*this) = std::move(found);
}

} // namespace tidemark
