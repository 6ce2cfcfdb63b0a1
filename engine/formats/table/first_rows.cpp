// What the first rows of a table show of its columns.

#include "engine/formats/table/table_shape.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units/measured_cell.h"

#include <algorithm>
#include <map>

namespace tidemark {

void TableShape::findRowsOfData()
{
    const auto isName = [this](const std::string& cell) {
        return !cell.empty() && std::ranges::count(columns, cell) > 0;
    };
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const std::span<const std::string> row = rows[at];
        if (std::ranges::any_of(row, looksLikeValue) || std::ranges::any_of(row, isMeasuredCell)) {
            if (row.size() >= columns.size()) {
                m_rowsOfData.push_back(at);
            }
        } else if (std::ranges::count_if(row.first(std::min<std::size_t>(row.size(), 8)), isName) > 1 &&
                   !std::ranges::equal(withoutEmptyEnd(row), columns)) {
            return; // It is another header.
        }
    }
}

bool TableShape::holds(std::size_t column, const std::function<bool(std::string_view)>& test) const
{
    std::ptrdiff_t balance = 0;
    std::ptrdiff_t left = std::ssize(m_rowsOfData);
    for (const std::size_t row : m_rowsOfData) {
        if (const std::string& cell = rows[row][column]; !cell.empty()) {
            balance += test(cell) ? 1 : -1;
        }
        if (std::abs(balance) > --left) {
            break;
        }
    }
    return balance > 0;
}

bool TableShape::holdsText(std::size_t column) const
{
    return holds(column, [](std::string_view cell) {
        return !looksLikeValue(cell) && !looksLikeClock(cell) && !isMeasuredCell(cell);
    });
}

std::vector<std::string_view> TableShape::cellsOf(std::size_t column) const
{
    if (std::ranges::count(m_laterColumns, column) > 0) {
        return {};
    }
    std::vector<std::string_view> cells(m_rowsOfData.size());
    std::ranges::transform(m_rowsOfData, cells.begin(),
                           [&](std::size_t row) { return std::string_view(rows[row][column]); });
    return cells;
}

ColumnNames TableShape::labelsOf(std::size_t column) const
{
    ColumnNames labels;
    for (const std::string_view cell : cellsOf(column)) {
        if (!cell.empty() && std::ranges::count(labels, cell) == 0) {
            labels.emplace_back(cell);
        }
    }
    return labels;
}

std::vector<std::string> TableShape::allCellsOf(std::size_t column) const
{
    std::vector<std::string> cells;
    for (const ColumnNames& row : rows) {
        if (column < row.size()) {
            cells.push_back(row[column]);
        }
    }
    return cells;
}

bool TableShape::determines(std::size_t column, std::size_t other) const
{
    std::map<std::string_view, std::string_view> first;
    return std::ranges::all_of(m_rowsOfData, [&](std::size_t row) {
        return first.try_emplace(rows[row][column], rows[row][other]).first->second == rows[row][other];
    });
}

TableShape TableShape::under(const ColumnNames& header) const
{
    TableShape shape = *this;
    shape.columns = header;
    shape.rows.assign(rows.size(), ColumnNames(header.size()));
    shape.groupKey.clear();
    shape.m_laterColumns.clear();
    for (std::size_t column = 0; column < header.size(); ++column) {
        const auto old = static_cast<std::size_t>(std::ranges::find(columns, header[column]) - columns.begin());
        if (old == columns.size() || std::ranges::count(m_laterColumns, old) > 0) {
            shape.m_laterColumns.push_back(column);
        }
        for (std::size_t row = 0; row < rows.size() && old < columns.size(); ++row) {
            shape.rows[row][column] = old < rows[row].size() ? rows[row][old] : "";
        }
    }
    return shape;
}

std::vector<std::size_t> TableShape::columnsOfText() const
{
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (holdsText(column)) {
            found.push_back(column);
        }
    }
    return found;
}

} // namespace tidemark
