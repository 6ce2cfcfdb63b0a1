#pragma once

#include "engine/formats/row_troubles.h"
#include "engine/formats/table/table_rows.h"
#include "engine/formats/table/variable_plan.h"

#include <map>

namespace tidemark {

/// Turns each row of a table's cells into one Row for each variable that --variables asks for.
///
/// Each variable has a TableRows of its own, as it would if --value chose it. They share the cells, and the reading of
/// the time.
class VariableRows {
public:
    using Cells = TableRows::Cells;

    /// Throws ColumnError, or InputError for a file that has too many variables.
    VariableRows(const ParserSetup& setup, const TableShape& shape);
    VariableRows(const VariableRows&) = delete;
    VariableRows& operator=(const VariableRows&) = delete;

    /// These are as in TableRows.
    const Layout& layout() const { return m_layout; }
    std::size_t linesOfUnits() const { return m_linesOfUnits; }
    bool readsLastColumn() const;
    void read(Cells cells, std::string_view line, std::size_t number);
    bool adoptAsHeader(Cells cells);
    void finish();

private:
    struct Reader {
        std::string name;
        std::unique_ptr<TableRows> rows;
        /// The item of --variables that asks for it.
        std::size_t item = 0;
        /// Whether it reads the rows that have its label, and not a column of its own.
        bool isLabelled = false;
        /// False while the header lacks what it needs.
        bool isActive = true;
        /// False until a row has had its label.
        bool isMet = true;
    };

    // In variable_rows_setup.cpp.
    void followPlan();
    void followHeader(const ColumnNames& columns);
    void requireVariables() const;
    Reader& addReader(const std::string& name, const std::string& value, std::size_t item, bool isLabelled);
    void arrange();
    void describe();

    void takeUpColumns(Cells cells, std::size_t number);
    Reader* readerOfLabel(Cells cells);
    Reader* readerOfNewLabel(const std::string& label, Cells cells);
    std::optional<std::size_t> itemThatTakes(const std::string& label) const;
    void readOne(Reader& reader, Cells cells, std::string_view line, std::size_t number);
    bool mayBeHeader(Cells cells, std::size_t column) const;

    RowSink& m_sink;
    RowTroubles m_troubles;
    /// The lines up to the header, for the readers that are added later.
    std::vector<std::string> m_titles;
    std::string m_inputName;
    ColumnChoice m_choice;
    Medium m_medium;
    /// Under the present header.
    TableShape m_shape;
    VariablePlan m_plan;
    RowFilter m_filter;
    std::vector<std::size_t> m_filtered;
    SecondHeaders m_headers;
    Layout m_layout;
    std::size_t m_linesOfUnits = 0;

    /// In order of their first appearance.
    std::vector<std::unique_ptr<Reader>> m_readers;
    /// The active readers of columns, in the order of their rows.
    std::vector<Reader*> m_ofColumns;
    /// The columns that become variables with their first number.
    std::vector<VariablePlan::Column> m_waiting;
    /// Some labels that have been met. The reader is null for one that is not asked for.
    std::map<std::string, Reader*, std::less<>> m_ofLabels;
    std::optional<TableRows::Stamp> m_stamp;
    ColumnNames m_stampColumns;
};

} // namespace tidemark
