#pragma once

#include "engine/formats/row_filter.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/text/table_shape.h"

#include <unordered_set>

namespace tidemark {

/// Turns the cells of a table's rows into rows for a sink: one each or, in a wide table, one for each station.
class TableRows {
public:
    using Cells = std::span<const std::string>;

    /// Throws ColumnError.
    TableRows(const ParserSetup& setup, const TableShape& shape);

    const Layout& layout() const { return m_layout; }
    /// The lines under the header that are units, not data.
    std::size_t linesOfUnits() const { return m_linesOfUnits; }

    /// They are as many as the columns. Throws BadRow.
    void read(Cells cells, std::string_view line, std::size_t number);
    /// Files joined end to end may order their columns differently. False if these cells are no header.
    /// Throws InputError.
    bool adoptAsHeader(Cells cells);
    void finish();

private:
    void findRoles(const TableShape& shape);
    void findUnits(const TableShape& shape);
    std::string unitOf(const TableShape& shape, std::size_t column) const;
    void describeTimes(const TableShape& shape);
    bool isRowOfUnits(const ColumnNames& row) const;
    void describe(const TableShape& shape);
    void nameStations();
    std::span<const std::string_view> timePartsOf(Cells cells);
    std::optional<Time> readTime(Cells cells, std::string_view station);

    RowSink& m_sink;
    std::string m_inputName;
    ColumnChoice m_choice;
    CellReader m_cells;
    RowFilter m_filter;
    ColumnRoles m_roles;
    std::optional<LocationColumns> m_location;
    /// The column of each of the filter's fields.
    std::vector<std::size_t> m_filtered;
    /// In a wide table, one for each of the value columns.
    ColumnNames m_stations;
    Layout m_layout;
    /// What a second header is told by: the stems of the names, in lower case.
    std::unordered_set<std::string> m_keys;
    std::size_t m_linesOfUnits = 0;
    std::vector<float> m_readings;
    std::vector<std::string_view> m_timeParts;
};

} // namespace tidemark
