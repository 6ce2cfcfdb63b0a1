#include "engine/formats/table/variable_plan.h"

#include "engine/core/series/name_words.h"
#include "engine/formats/numbers/missing_codes.h"
#include "engine/formats/numbers/number_reader.h"
#include "engine/formats/table/header_comments.h"
#include "engine/formats/table/hidden_stations.h"
#include "engine/formats/units/measured_cell.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/value_units.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tidemark {
namespace {

/// Whether numbers under this name are no readings: they count, name, date or flag the rows, or place the station.
bool namesOtherNumbers(const std::string& name, const TableRoles& roles)
{
    return namesLatitude(name) || namesLongitude(name) || namesFlags(name) || namesIds(name) || name == "#" ||
           hasOnlyWords(name, {"index", "row", "record", "no", "seq"}, {"number", "num"}) ||
           hasOnlyWords(name, {"time", "timestamp", "date", "epoch", "year", "month", "day", "hour", "minute"},
                        {"unix", "utc", "local"}) ||
           (roles.tagged && (name.starts_with('_') || name == "result" || name == "table") && name != "_value");
}

/// Whether the cells show a second clock, such as Unix times under "Seconds", or the row numbers that start a table
/// without a header.
bool holdsOtherNumbers(const TableShape& shape, std::size_t column)
{
    const auto isClockSized = [](std::string_view cell) { return parseNumber(cell).value_or(0) >= 1e9; };
    if (hasWord(shape.columns[column], {"seconds", "millis", "ts", "time", "timestamp", "date", "epoch", "unix"})) {
        return shape.holds(column, isClockSized);
    }
    return shape.isNumbered && column == 0 && countsUp(shape, column);
}

/// A suffix that may be no unit stays, as in "probe_a".
std::string variableNameOf(const ColumnNames& columns, std::size_t column)
{
    if (const std::string pattern = anySeriesOf(columns[column]); pattern != columns[column]) {
        return pattern.substr(2);
    }
    const NamedUnit named = unitsInNames(columns, {&column, 1}).front();
    const bool hasUnit = named.unit && (named.isBracketed || !named.unit.doubtful);
    return std::string(hasUnit ? nameWithoutUnit(columns[column]) : columns[column]);
}

/// Columns that would have one name keep their whole names, and if those are the same too, get their numbers.
std::vector<VariablePlan::Column> nameColumns(const ColumnNames& columns, const std::vector<std::size_t>& chosen)
{
    std::vector<VariablePlan::Column> found;
    std::map<std::string, std::size_t> uses;
    for (const std::size_t column : chosen) {
        found.push_back({variableNameOf(columns, column), anySeriesOf(columns[column]), column});
        ++uses[found.back().name];
    }
    for (VariablePlan::Column& each : found) {
        const std::string& whole = columns[each.column];
        if (uses[each.name] > 1) {
            each.name = each.value = whole;
        }
        if (std::ranges::count(columns, whole) > 1) {
            const bool isFirst = &*std::ranges::find(columns, whole) == &whole;
            each.name += isFirst ? "" : fmt::format(" (column {})", each.column + 1);
            each.value = std::to_string(each.column + 1);
        }
    }
    return found;
}

std::vector<std::size_t> unitColumnsOf(const TableShape& shape)
{
    return UnitColumns(shape.columns, [&](std::size_t column) { return shape.allCellsOf(column); }).all();
}

} // namespace

bool looksLikeReading(std::string_view cell)
{
    return parseNumber(cell) || WrittenNumber(cell).isNumber() || isMeasuredCell(cell) ||
           (cell.size() > 3 && !sizeInAccounts(cell).empty());
}

VariablePlan::VariablePlan(const TableShape& shape, const ColumnChoice& choice)
    : roles(shape, choice, unitColumnsOf(shape))
{
    if (choice.takesAllVariables()) {
        planAll(shape, choice);
    } else {
        for (std::size_t item = 0; item < choice.variables.size(); ++item) {
            planItem(shape, choice, item);
        }
    }
    if (choice.wide && (!labels || !columns.empty())) {
        throw ColumnError("with --wide each column is a station, so --variables needs a column that names each row's "
                          "variable; " +
                              listColumns(shape.columns),
                          shape.columns);
    }
}

void VariablePlan::planAll(const TableShape& shape, const ColumnChoice& choice)
{
    columns = columnsOfReadings(shape, choice);
    if (planLongTable(shape, choice)) {
        columns.clear();
    }
}

/// Beside "sensor_type" or "_measurement", a column such as "temp" is named for its variable already.
bool VariablePlan::planLongTable(const TableShape& shape, const ColumnChoice& choice)
{
    const std::optional<std::size_t> found = shape.isNumbered ? std::nullopt : findLabelColumn(shape, {});
    if (!found || found == roles.group || std::ranges::count(roles.station, *found) > 0) {
        return false;
    }
    try {
        labelledValues = TableRoles(shape, choice, roles.units, found).values;
    } catch (const ColumnError&) {
        return false;
    }
    if (!choice.wide && hasWord(shape.columns[*found], {"measurement", "sensor"}) &&
        !hasWord(shape.columns[labelledValues.front()], {"value", "values", "val", "reading", "readings", "result"})) {
        return false;
    }
    labels = found;
    return true;
}

std::vector<VariablePlan::Column> VariablePlan::columnsOfReadings(const TableShape& shape,
                                                                  const ColumnChoice& choice) const
{
    const MissingCodes declared(choice.missing);
    const MissingCodes ofFormat(shape.isRdb ? rdbMissingWords() : ColumnNames());
    const auto isGap = [&](std::string_view cell) {
        return isWordForAGap(cell) || sameName(cell, "nan") || declared.has(cell) || ofFormat.has(cell);
    };
    std::vector<std::size_t> chosen;
    std::vector<bool> empty;
    for (const std::size_t column : columnsLeft(shape.columns, roles)) {
        const std::vector<std::string_view> cells = shape.cellsOf(column);
        const auto numbers = std::ranges::count_if(cells, looksLikeReading);
        const auto texts = std::ssize(cells) - numbers - std::ranges::count_if(cells, isGap);
        if (numbers >= texts && !namesOtherNumbers(shape.columns[column], roles) && !holdsOtherNumbers(shape, column)) {
            chosen.push_back(column);
            empty.push_back(numbers == 0);
        }
    }
    std::vector<Column> found = nameColumns(shape.columns, chosen);
    for (std::size_t i = 0; i < found.size(); ++i) {
        found[i].waits = empty[i];
    }
    return found;
}

void VariablePlan::planItem(const TableShape& shape, const ColumnChoice& choice, std::size_t item)
{
    const std::string& wanted = choice.variables[item];
    std::vector<Column> found;
    try {
        const std::vector<std::size_t> chosen = findColumns(shape.columns, {wanted}, roles);
        const bool isName =
            !picksColumns(wanted) || (chosen.size() == 1 && sameName(shape.columns[chosen.front()], wanted));
        found = isName ? std::vector<Column>{{wanted, wanted, chosen.front()}} : nameColumns(shape.columns, chosen);
    } catch (const ColumnError&) {
        const auto fits = [&](const std::string& name) { return sameWords(nameWithoutUnit(name), wanted); };
        if (std::ranges::count_if(shape.columns, fits) > 1) {
            throw;
        }
    }
    if (shape.isRdb && (found.empty() || wanted.starts_with('0'))) { // A parameter's code is no column's number.
        found = nameColumns(shape.columns, columnsLeft(shape.columns, roles));
        std::erase_if(found, [&](const Column& each) { return each.name != wanted; });
    }
    // Codes such as 00004 or 4 name the variables of some long tables.
    const std::optional<std::size_t> ofLabels = shape.isNumbered ? std::nullopt : findLabelColumn(shape, wanted);
    if (ofLabels && picksColumns(wanted) &&
        (wanted.starts_with('0') || std::ranges::count(shape.cellsOf(*ofLabels), wanted) > 0)) {
        found.clear();
    }
    if (found.empty()) {
        otherItems.push_back(item);
        labels = labels ? labels : ofLabels;
    }
    for (Column& each : found) {
        each.item = item;
        if (std::ranges::count(columns, each.name, &Column::name) == 0) {
            columns.push_back(std::move(each));
        }
    }
}

} // namespace tidemark
