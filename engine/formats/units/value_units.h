#pragma once

#include "engine/formats/columns.h"
#include "engine/formats/units/cell_units.h"

#include <functional>

namespace tidemark {

/// The columns or fields that hold the unit of another, found by their names and their first cells.
class UnitColumns {
public:
    /// The first cells of a column.
    using FirstCells = std::function<std::vector<std::string>(std::size_t column)>;

    UnitColumns() = default;
    UnitColumns(const ColumnNames& columns, const FirstCells& firstCells);

    const std::vector<std::size_t>& all() const { return m_found; }

    struct Source {
        std::size_t column = 0;
        /// If not, the unit is another column's, and holds for this one only where the name suggests its quantity.
        bool isOwn = true;
    };
    /// One for each of the value columns. Columns that have another role are neither units nor their owners.
    std::vector<std::optional<Source>> sourcesOf(const ColumnNames& columns, const ColumnRoles& roles, bool wide) const;

private:
    std::vector<std::size_t> m_found;
    /// For each of those, the nearest earlier columns that hold numbers, from the nearest back.
    std::vector<std::vector<std::size_t>> m_numbersBefore;
};

/// Finds the unit of each reading of a row: in its cell, or else in a column of units, or else in the header.
class ValueUnits {
public:
    ValueUnits() = default;
    /// `stated` has each value's unit if the header gives units apart from the names, and is otherwise empty.
    ValueUnits(const ColumnNames& columns, std::span<const std::size_t> values, const ColumnNames& stated = {});

    /// Takes units from these columns too. See UnitColumns::sourcesOf().
    void setSources(const std::vector<std::optional<UnitColumns::Source>>& sources);
    /// The column that has the unit of this value, if one does.
    std::optional<std::size_t> sourceOf(std::size_t value) const
    {
        const std::optional<UnitColumns::Source>& source = m_values[value].source;
        return source ? std::optional(source->column) : std::nullopt;
    }

    /// What the header states: the first known unit, or else the text that all values have.
    const std::string& label() const { return m_label; }

    /// Looks at a cell that will be read later. Returns what may be its number.
    std::string_view preview(std::size_t value, std::string_view cell) { return m_values[value].cells.preview(cell); }

    void startRow()
    {
        m_row.clear();
        m_any = false;
    }
    /// Notes the unit of the row's next reading, and returns its cell without the unit. `beside` is the row's cell in
    /// the column of units.
    std::string_view numberIn(std::size_t value, std::string_view cell, std::string_view beside = {})
    {
        Value& column = m_values[value];
        Unit unit = beside.empty() ? column.unit : column.unitFrom(beside);
        cell = column.cells.numberIn(cell, unit);
        m_row.push_back(unit);
        m_any = m_any || unit;
        return cell;
    }
    /// For Row::units.
    std::span<const Unit> ofRow() const { return m_any ? m_row : std::span<const Unit>(); }

private:
    struct Value {
        Unit unitFrom(std::string_view beside);

        Unit unit;
        CellUnits cells;
        std::optional<UnitColumns::Source> source = std::nullopt;
        std::string lastBeside = {};
        Unit lastUnit = {};
    };

    std::vector<Value> m_values;
    std::string m_label;
    std::vector<Unit> m_row;
    bool m_any = false;
};

} // namespace tidemark
