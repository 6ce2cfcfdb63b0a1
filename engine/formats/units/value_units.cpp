#include "engine/formats/units/value_units.h"

#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names)
{
    return std::ranges::any_of(names, [&](std::string_view each) { return sameWords(name, each); });
}

std::string_view lastOfPath(std::string_view path)
{
    return path.substr(path.rfind('.') + 1);
}

/// For the name of a column of units, what comes before the word: "temp" in "temp_unit", and "" in "unit".
std::optional<std::string_view> ownerInName(std::string_view name)
{
    constexpr auto words = std::to_array<std::string_view>({"unit_of_measurement",
                                                            "unit of measurement",
                                                            "unit_of_measure",
                                                            "unit of measure",
                                                            "units of measure",
                                                            "unitOfMeasure",
                                                            "unitCode",
                                                            "unit_code",
                                                            "unitName",
                                                            "unit_name",
                                                            "units",
                                                            "unit",
                                                            "uom",
                                                            "scale",
                                                            "einheit",
                                                            "unité",
                                                            "unidad",
                                                            "unidade",
                                                            "unità",
                                                            "eenheid",
                                                            "enhet"});
    for (const std::string_view word : words) {
        if (name.size() >= word.size() && sameName(name.substr(name.size() - word.size()), word)) {
            const std::string_view before = name.substr(0, name.size() - word.size());
            const std::string_view owner = before.substr(0, before.find_last_not_of(" _-./") + 1);
            if (before.empty() || owner.size() < before.size() || name[before.size()] == 'U') {
                return owner;
            }
        }
    }
    return std::nullopt;
}

bool namesUnits(const ColumnNames& columns, std::size_t column)
{
    // SenML has "u" beside "v". So has a table of winds, but its cells are numbers.
    return ownerInName(columns[column]) || (columns[column] == "u" && std::ranges::count(columns, "v") > 0);
}

/// A column named "unit" may as well count sales, or name machines A, B and C.
bool holdsUnits(const std::vector<std::string>& cells)
{
    const auto isLabel = [](const std::string& cell) {
        const bool letter = cell.size() == 1 && hasOtherMeanings(cell);
        return letter ? !Unit::spelled(cell) || cell == "B" : parseNumber(cell).value_or(1) != 1;
    };
    const auto isSure = [](const std::string& cell) { return Unit::spelled(cell) && !hasOtherMeanings(cell); };
    const auto isKnown = [](const std::string& cell) { return static_cast<bool>(Unit::spelled(cell)); };
    return std::ranges::any_of(cells, isSure) ||
           (std::ranges::none_of(cells, isLabel) &&
            (std::ranges::any_of(cells, isKnown) || std::ranges::all_of(cells, &std::string::empty)));
}

/// Without a header, units follow their numbers, as in "20.5 C". A first column of numbers may be the time.
bool isUnnamedUnits(const ColumnNames& columns, std::size_t column, const UnitColumns::FirstCells& firstCells)
{
    if (column < (columns.size() > 2 ? 2U : 1U) || columns[column] != std::to_string(column + 1)) {
        return false;
    }
    const auto isNumber = [](const std::string& cell) { return WrittenNumber(cell).isNumber(); };
    const auto isUnit = [&](const std::string& cell) {
        return !isNumber(cell) && Unit::spelled(cell) && cell != "A" && cell != "B";
    };
    const std::vector<std::string> cells = firstCells(column);
    return !cells.empty() && std::ranges::all_of(cells, isUnit) &&
           std::ranges::any_of(firstCells(column - 1), isNumber);
}

bool isGeneralValue(std::string_view name)
{
    return isOneOf(name, {"value", "values", "_value", "val", "v", "reading", "readings", "state", "result"});
}

/// Whether what stands before "unit" in a column's name means this column of values, as "Result/Measure" means
/// "ResultValue".
bool namesOwner(std::string_view owner, std::string_view name)
{
    return !owner.empty() && (sameWords(name, owner) || (isGeneralValue(lastOfPath(name)) && name.starts_with(owner)) ||
                              sameWords(name, std::string(owner.substr(0, owner.find('/'))) + "value"));
}

/// As the "Temp" of "TempUnit" does "DS18B20.Temperature".
bool abbreviates(std::string_view owner, std::string_view name)
{
    constexpr std::size_t shortest = 4;
    return owner.size() >= shortest && sameName(lastOfPath(name).substr(0, owner.size()), owner);
}

} // namespace

UnitColumns::UnitColumns(const ColumnNames& columns, const FirstCells& firstCells)
{
    constexpr std::size_t mostFound = 256;
    constexpr std::size_t furthestBack = 8;
    const auto startsWithNumber = [](const std::string& cell) {
        return cell.substr(0, 2).find_first_of("0123456789") != std::string::npos;
    };
    for (std::size_t column = 0; column < columns.size() && m_found.size() < mostFound; ++column) {
        if (namesUnits(columns, column) ? !holdsUnits(firstCells(column))
                                        : !isUnnamedUnits(columns, column, firstCells)) {
            continue;
        }
        m_found.push_back(column);
        std::vector<std::size_t>& numbers = m_numbersBefore.emplace_back();
        for (std::size_t back = 1; back <= std::min(column, furthestBack); ++back) {
            if (const std::vector<std::string> cells = firstCells(column - back);
                std::ranges::all_of(cells, &std::string::empty) || std::ranges::any_of(cells, startsWithNumber)) {
                numbers.push_back(column - back);
            }
        }
    }
}

std::vector<std::optional<UnitColumns::Source>> UnitColumns::sourcesOf(const ColumnNames& columns,
                                                                       const ColumnRoles& roles, bool wide) const
{
    const auto isStationOrTime = [&](std::size_t column) {
        return std::ranges::count(roles.station, column) > 0 || std::ranges::count(roles.time, column) > 0;
    };
    std::vector<std::optional<Source>> sources(roles.values.size());
    std::vector<int> ranks(roles.values.size());
    const bool anyGeneral = !m_found.empty() && std::ranges::any_of(columns, isGeneralValue);
    for (std::size_t i = 0; i < m_found.size(); ++i) {
        const std::size_t column = m_found[i];
        if (isStationOrTime(column) || std::ranges::count(roles.values, column) > 0) {
            continue;
        }
        const std::string_view owner = ownerInName(columns[column]).value_or("");
        const bool forAny =
            owner.empty() || sameName(owner, "variable.unit") ||
            isOneOf(lastOfPath(owner), {"attributes", "measurement", "meta", "metadata", "parameter", "variable"});
        const auto before = std::ranges::find_if_not(m_numbersBefore[i], isStationOrTime);
        for (std::size_t value = 0; value < roles.values.size(); ++value) {
            const std::string_view name = columns[roles.values[value]];
            const bool general = isGeneralValue(lastOfPath(name));
            const bool named = namesOwner(owner, name);
            const bool next =
                before != m_numbersBefore[i].end() ? *before == roles.values[value] : roles.values[value] == column + 1;
            const bool own = named || (forAny && (wide || general || (next && !anyGeneral)));
            const int unnamed = forAny ? 1 + (own ? 1 : 0) + (next ? 1 : 0) : (abbreviates(owner, name) ? 1 : 0);
            const int rank = named ? 4 : unnamed;
            if (rank > ranks[value]) {
                ranks[value] = rank;
                sources[value] = Source{column, own};
            }
        }
    }
    return sources;
}

ValueUnits::ValueUnits(const ColumnNames& columns, std::span<const std::size_t> values, const ColumnNames& stated)
{
    const std::vector<NamedUnit> names = unitsInNames(columns, values);
    ColumnNames labels;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool apart = !stated.empty() && !plainUnit(stated[i]).empty();
        const std::string_view tag = apart ? withoutBrackets(stated[i]) : unitInName(columns[values[i]]);
        const Unit unit = apart ? names[i].hints.unitOf(tag) : names[i].unit;
        m_values.push_back({unit, CellUnits(names[i].hints, tag, unit)});
        labels.push_back(unit ? std::string(unit.symbol()) : (Unit::spelled(tag) ? "" : plainUnit(tag)));
    }
    // One station called "Delta" does not make a table's temperatures differences.
    const auto isAbsolute = [](const Value& value) { return value.unit && !value.unit.difference; };
    if (std::ranges::any_of(m_values, isAbsolute)) {
        std::ranges::for_each(m_values, [](Value& value) { value.unit.difference = false; });
    }
    const auto known = std::ranges::find_if(m_values, [](const Value& value) { return static_cast<bool>(value.unit); });
    if (known != m_values.end()) {
        m_label = known->unit.symbol();
    } else if (!labels.empty() && std::ranges::count(labels, labels.front()) == std::ssize(labels)) {
        m_label = labels.front();
    }
}

void ValueUnits::setSources(const std::vector<std::optional<UnitColumns::Source>>& sources)
{
    for (std::size_t value = 0; value < sources.size(); ++value) {
        m_values[value].source = sources[value];
    }
}

Unit ValueUnits::Value::unitFrom(std::string_view beside)
{
    if (beside != lastBeside) {
        lastBeside = beside;
        const Unit stated = cells.hints().unitOf(withoutBrackets(beside));
        const bool holds = source && (source->isOwn || (!unit && cells.hints().suggest(stated.quantity())));
        lastUnit = holds && stated ? stated : unit;
    }
    return lastUnit;
}

} // namespace tidemark
