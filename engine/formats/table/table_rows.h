#pragma once

#include "engine/formats/row_filter.h"
#include "engine/formats/table/hidden_stations.h"
#include "engine/formats/table/second_headers.h"
#include "engine/formats/table/summary_rows.h"
#include "engine/formats/table/table_variables.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/units/unit_twins.h"
#include "engine/formats/units/value_units.h"

namespace tidemark {

/// Turns each row of a table's cells into one Row for a sink or, in a wide table, into one Row for each station.
class TableRows {
public:
    using Cells = std::span<const std::string_view>;

    /// The time and position of the present row, for the readers of its variables to find only once.
    struct Stamp {
        CellReader reader;
        bool isRead = false;
        std::optional<Time> time = std::nullopt;
        StatedLocation location = {};
    };

    /// For one of several variables, the choice has that one's name as its only variable, and its column or label as
    /// its value. `labels` is as for TableRoles. Throws ColumnError.
    TableRows(const ParserSetup& setup, const TableShape& shape, std::optional<std::size_t> labels = std::nullopt);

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

    // VariableRows chooses the rows and recognises the headers itself, and so calls the steps of those three.
    bool selects(std::string_view label) { return m_variables.selects(label); }
    void readChosen(Cells cells, std::string_view line, std::size_t number);
    bool adoptAsRowOfUnits(Cells cells);
    /// Throws ColumnError, and then stays with the header that it had.
    void followHeader(const ColumnNames& columns);
    void finishRows();
    const TableRoles& roles() const { return m_roles; }
    /// A stamp that reads times as this one would.
    Stamp newStamp() const { return {m_cells}; }
    /// Whoever owns the stamp resets `isRead` before each row. Null ends the sharing.
    void shareStamp(Stamp* stamp) { m_stamp = stamp; }

private:
    void previewOtherColumns(const TableShape& shape);
    void findUnits(const TableShape& shape);
    void adoptUnits(const ColumnNames& rowOfUnits);
    void addValue(Cells cells, std::size_t value);
    std::string unitOf(const TableShape& shape, std::size_t column) const;
    void describeTimes(const TableShape& shape, std::span<const std::string_view> titles);
    bool isRowOfUnits(const ColumnNames& row) const;
    void describe(const TableShape& shape);
    void nameStations(std::span<const ColumnNames> firstRows);
    void holdOrRead(Cells cells, std::string_view line, std::size_t number);
    void readKept(Cells cells, std::string_view line, std::size_t number, Stamp* stamp);
    const Stamp& readStamp(Stamp& stamp, Cells cells, std::string_view station);
    StatedLocation locationOf(Cells cells) const;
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
    SecondHeaders m_headers;
    /// Empty without --variables.
    std::string m_variable;
    Stamp* m_stamp = nullptr;
    std::size_t m_linesOfUnits = 0;
    ValueUnits m_units;
    std::string m_joinedName;
    ReadingBuffer m_readings;
    std::vector<std::string_view> m_timeParts;
};

} // namespace tidemark
