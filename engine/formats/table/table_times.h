#pragma once

#include "engine/formats/table/table_shape.h"

namespace tidemark {

struct TableTimes {
    /// The time's parts. Empty if the table has no time.
    std::vector<std::size_t> columns;
    bool zoneIsLast = false;
    /// Whether the parts are just a year and a month.
    bool monthly = false;
};

/// Finds the time by the user's choice, the columns' names and their first cells. Throws ColumnError if several columns
/// could be it.
TableTimes findTableTimes(const TableShape& shape, const ColumnChoice& choice);

} // namespace tidemark
