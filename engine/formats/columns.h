#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

/// The columns that the user named. What is left empty is found by its usual name.
struct ColumnChoice {
    std::vector<std::string> values;
    std::string station;
    /// One column, or a date and a time of day.
    std::vector<std::string> time;
    /// Every line is a station and its readings, whatever a banner may look like.
    bool noHeader = false;

    bool operator==(const ColumnChoice&) const = default;
};

using ColumnNames = std::vector<std::string>;

/// Where a row keeps what, counting from 0.
struct ColumnRoles {
    std::vector<std::size_t> values;
    std::optional<std::size_t> station;
    std::vector<std::size_t> time;
};

/// By exact name, then in any case, then by number from 1. Throws ColumnError unless exactly one column fits.
std::size_t findColumn(const ColumnNames& columns, std::string_view wanted);

/// Throws ColumnError if a named column is missing, or no column is clearly the value.
ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice);

/// Whether the user named this column, or it has one of the usual names. A header row is told by such cells.
bool isExpectedName(std::string_view name, const ColumnChoice& choice);
bool hasExpectedName(const ColumnNames& names, const ColumnChoice& choice);

/// Whether two names could be those of the same readings: equal in any case, or both as general as "value".
bool sameQuantity(std::string_view a, std::string_view b);

/// "it has a, b, c".
std::string listColumns(const ColumnNames& columns);

} // namespace tidemark
