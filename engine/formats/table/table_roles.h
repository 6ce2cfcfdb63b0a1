#pragma once

#include "engine/formats/table/table_times.h"

#include <set>

namespace tidemark {

/// Which columns of a table have each role, by the user's choice, the columns' names and their first cells.
class TableRoles : public ColumnRoles {
public:
    /// Throws ColumnError.
    TableRoles(const TableShape& shape, const ColumnChoice& choice, std::vector<std::size_t> ofUnits);

    /// Finds the same roles under a second header. Throws ColumnError.
    void follow(const ColumnNames& columns, std::vector<std::size_t> ofUnits);

    bool zoneIsLast = false;
    bool monthly = false;
    /// In a long table: the column that has the name which --value gives, so that only those rows are read.
    std::optional<std::size_t> variable;
    /// Whether the station's columns are InfluxDB's tags, or one of them.
    bool tagged = false;

private:
    void findVariable(const TableShape& shape);
    static std::vector<std::size_t> findTags(const TableShape& shape);
    void remember(const ColumnNames& columns);

    /// It names the columns that were found, too.
    ColumnChoice m_choice;
    std::set<std::string> m_described;
    std::string m_variableName;
    bool m_allTags = false;
};

/// Whether the column says what each row's value is, by its name and its cells.
bool holdsVariables(const TableShape& shape, std::size_t column);

} // namespace tidemark
