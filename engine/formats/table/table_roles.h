#pragma once

#include "engine/formats/table/table_times.h"

#include <set>

namespace tidemark {

/// Which columns of a table have each role, by the user's choice, the columns' names and their first cells.
class TableRoles : public ColumnRoles {
public:
    /// With `labels`, the table is long, and that column names each row's variable. Without it, a choice that has
    /// variables and no values leaves the values open. Throws ColumnError.
    TableRoles(const TableShape& shape, const ColumnChoice& choice, std::vector<std::size_t> ofUnits,
               std::optional<std::size_t> labels = std::nullopt);

    /// Finds the same roles under a second header. Throws ColumnError.
    void follow(const ColumnNames& columns, std::vector<std::size_t> ofUnits);

    bool zoneIsLast = false;
    bool monthly = false;
    /// In a long table: the column that has the name which --value gives, so that only those rows are read.
    std::optional<std::size_t> variable;
    std::optional<std::size_t> group;
    /// Whether the station's columns are InfluxDB's tags, or one of them.
    bool tagged = false;

private:
    void findVariable(const TableShape& shape);
    void findGroup(const ColumnNames& columns, ColumnRoles& roles);
    static std::vector<std::size_t> findTags(const TableShape& shape);
    void remember(const ColumnNames& columns);

    /// It names the columns that were found, too.
    ColumnChoice m_choice;
    std::set<std::string> m_described;
    std::string m_variableName;
    bool m_allTags = false;
};

/// Whether each of the column's first cells is one more than the one above.
bool countsUp(const TableShape& shape, std::size_t column);
/// Whether the column says what each row's value is, by its name and its cells.
bool holdsVariables(const TableShape& shape, std::size_t column);
/// The column of a long table that has, or may later have, this variable's name.
std::optional<std::size_t> findLabelColumn(const TableShape& shape, std::string_view variable);
/// What USGS calls "70112_00060" is parameter 00060, in a series whose number differs from site to site. Returns a
/// pattern for the parameter, or any other name as it is.
std::string anySeriesOf(const std::string& name);

} // namespace tidemark
