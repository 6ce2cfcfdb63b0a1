#pragma once

#include "engine/formats/row_filter.h"
#include "engine/formats/table/hidden_stations.h"
#include "engine/formats/table/summary_rows.h"
#include "engine/formats/table/table_variables.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/units/unit_twins.h"
#include "engine/formats/units/value_units.h"

#include <unordered_set>

namespace tidemark {

/// Turns each row of a table's cells into one Row for a sink or, in a wide table, into one Row for each station.
class TableRows {
public:
    using Cells = std::span<const std::string_view>;

    /// Throws ColumnError.
    TableRows(const ParserSetup& setup, const TableShape& shape);

    const Layout& layout() const { return m_layout; }
    /// The lines under the header that are units, not data.
    std::size_t linesOfUnits() const { return m_linesOfUnits; }
    bool readsLastColumn() const;

    /// There must be a cell for each column. Throws BadRow.
    void read(Cells cells, std::string_view line, std::size_t number);
    /// Switches to a second header, since files joined end to end may order their columns differently. Returns false if
    /// the cells are not a header. Throws InputError.
    bool adoptAsHeader(Cells cells);
    void finish();

private:
    void previewOtherColumns(const TableShape& shape);
    void findUnits(const TableShape& shape);
    void adoptUnits(const ColumnNames& rowOfUnits);
    bool adoptAsRowOfUnits(Cells cells);
    void addValue(Cells cells, std::size_t value);
    std::string unitOf(const TableShape& shape, std::size_t column) const;
    void describeTimes(const TableShape& shape, std::span<const std::string_view> titles);
    bool isRowOfUnits(const ColumnNames& row) const;
    void describe(const TableShape& shape);
    void nameStations(std::span<const ColumnNames> firstRows);
    void readKept(Cells cells, std::string_view line, std::size_t number);
    void readWide(Cells cells, std::size_t number);
    void readHeldRows();
    void skipSummaries();
    std::string_view stationOf(Cells cells);
    Cells timePartsOf(Cells cells);
    std::optional<Time> readTime(Cells cells, std::string_view station);

    RowSink& m_sink;
    std::string m_inputName;
    ColumnChoice m_choice;
    bool m_isRdb;
    /// Whether the input has one end, as a file has.
    bool m_ends;
    UnitColumns m_unitColumns;
    TableRoles m_roles;
    TableVariables m_variables;
    HiddenStations m_hiddenStations;
    SummaryRows m_summaries;
    /// Why the rows under the present header cannot be read. In an RDB file, a site may lack what others measure.
    std::string m_lacking;
    CellReader m_cells;
    RowFilter m_filter;
    std::optional<LocationColumns> m_location;
    /// The column of each of the filter's fields.
    std::vector<std::size_t> m_filtered;
    /// In a wide table, one for each of the value columns.
    ColumnNames m_stations;
    TwinColumns m_twins;
    Layout m_layout;
    /// The stems of the column names in lower case, by which a second header is recognised.
    std::unordered_set<std::string> m_keys;
    std::size_t m_linesOfUnits = 0;
    ValueUnits m_units;
    std::string m_joinedName;
    ReadingBuffer m_readings;
    std::vector<std::string_view> m_timeParts;
};

} // namespace tidemark
