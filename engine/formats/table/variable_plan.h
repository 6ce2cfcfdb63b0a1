#pragma once

#include "engine/formats/table/table_roles.h"

namespace tidemark {

/// Where the variables that --variables asks for are under one header of a table.
struct VariablePlan {
    /// A variable that has a column of its own.
    struct Column {
        std::string name;
        /// What --value would be given to read it alone.
        std::string value;
        std::size_t column = 0;
        /// The item of --variables that asks for it.
        std::size_t item = 0;
        /// It is a variable only once it has a number, which it has not in the first rows.
        bool waits = false;
    };

    /// Throws ColumnError.
    VariablePlan(const TableShape& shape, const ColumnChoice& choice);

    /// All but those of the values.
    TableRoles roles;
    std::vector<Column> columns;
    /// In a long table, the column that names each row's variable.
    std::optional<std::size_t> labels;
    /// For "all" in a long table, the columns of its values.
    std::vector<std::size_t> labelledValues;
    /// The items of --variables that fit no column, and so can only be labels.
    std::vector<std::size_t> otherItems;

private:
    void planAll(const TableShape& shape, const ColumnChoice& choice);
    bool planLongTable(const TableShape& shape, const ColumnChoice& choice);
    void planItem(const TableShape& shape, const ColumnChoice& choice, std::size_t item);
    std::vector<Column> columnsOfReadings(const TableShape& shape, const ColumnChoice& choice) const;
};

/// Whether the cell is a number, with or without a unit.
bool looksLikeReading(std::string_view cell);

} // namespace tidemark
