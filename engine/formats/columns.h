#pragma once

#include "engine/core/time.h"
#include "engine/formats/binary/raw_format.h"
#include "engine/formats/time/time_reader.h"

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

struct MarkSurvey;

struct Condition {
    std::string field;
    std::string value;

    bool operator==(const Condition&) const = default;
};

/// How the user wants an input read. Columns that are left empty are found by their usual names.
struct ColumnChoice {
    std::vector<std::string> values;
    /// One column, or several whose cells are joined.
    std::vector<std::string> station;
    /// One column, or one for each part of the time.
    std::vector<std::string> time;
    /// Columns go by number. If no column is chosen, every line is a station followed by its readings.
    bool noHeader = false;
    /// Each value column is a station.
    bool wide = false;
    bool decimalComma = false;
    std::vector<Condition> where = {};
    std::vector<std::string> missing = {};
    TimeStyle times = {};
    /// The length of the sliding window: a station's readings are its last values, up to this many.
    std::optional<std::uint64_t> window = std::nullopt;
    RawFormat raw = {};
    bool decimalPoint = false;
    /// Not an option: whoever reads a file sets it, so that the decimal mark can be settled by later rows.
    MarkSurvey* marks = nullptr;
    /// Of text without a byte-order mark. Empty for UTF-8.
    std::string encoding = {};
    /// A workbook's sheet, by name or number.
    std::string sheet = {};
    /// Each is a variable with an index of its own. It is "all" alone for all that the input has.
    std::vector<std::string> variables = {};
    /// The column that names a station's group.
    std::string group = {};

    bool takesAllVariables() const { return variables.size() == 1 && variables.front() == "all"; }

    bool operator==(const ColumnChoice&) const = default;
};

using ColumnNames = std::vector<std::string>;

/// The columns that have each role, counted from 0.
struct ColumnRoles {
    std::vector<std::size_t> values;
    std::vector<std::size_t> station;
    std::vector<std::size_t> time;
    std::vector<std::size_t> where = {};
    /// Those that hold the units of others.
    std::vector<std::size_t> units = {};
    /// Row numbers, qualifiers and the like, which are values only if they are named.
    std::vector<std::size_t> described = {};

    /// Whether the column is read.
    bool uses(std::size_t column) const;
};

/// Whether the name has a * or a ?.
bool isPattern(std::string_view name);

/// The name up to its first bracket or comma. What follows is usually a unit.
std::string_view stemOf(std::string_view name);
/// Compares names without regard to case or the marks between words. It is enough if the column's stem matches.
bool sameWords(std::string_view column, std::string_view wanted);

/// Looks by exact name, then in any case, then by number from 1, then ignoring units and the marks between words.
/// Throws ColumnError unless exactly one column fits.
std::size_t findColumn(const ColumnNames& columns, std::string_view wanted);
/// Like findColumn(), but also accepts ranges such as "3-9", and patterns. Patterns skip the columns that are `taken`.
std::vector<std::size_t> findColumns(const ColumnNames& columns, const std::vector<std::string>& wanted,
                                     const ColumnRoles& taken = {});
/// Like findColumns(), but "none" stands for no column unless there is one of that name.
std::vector<std::size_t> findColumnsOrNone(const ColumnNames& columns, const std::vector<std::string>& wanted);
/// These two look for the usual names.
std::vector<std::size_t> findTimeColumns(const ColumnNames& columns);
std::vector<std::size_t> findStationColumns(const ColumnNames& columns);
/// The column whose name comes first in `names`.
std::optional<std::size_t> findUsual(const ColumnNames& columns, std::span<const std::string_view> names);

/// Throws ColumnError if a named column is missing, or no column is clearly the value.
ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice);
/// The same, when `roles` already has the time's columns and perhaps the station's.
ColumnRoles assignRoles(const ColumnNames& columns, const ColumnChoice& choice, ColumnRoles roles);

/// Only the part of that which finds the station's columns and those that --where tests.
void assignStation(const ColumnNames& columns, const ColumnChoice& choice, ColumnRoles& roles);
/// The columns that have a name and no role but that of a value.
std::vector<std::size_t> columnsLeft(const ColumnNames& columns, const ColumnRoles& roles);

/// Whether the readings' columns are all given by number.
bool choosesByNumber(const ColumnChoice& choice);

/// Whether the user named this column, or it has one of the usual names. Such cells mark a row as a header.
bool isExpectedName(std::string_view name, const ColumnChoice& choice);
bool hasExpectedName(const ColumnNames& names, const ColumnChoice& choice);

/// Whether two names could be those of the same readings: equal in any case and but for their units, or both as
/// general as "value".
bool sameQuantity(std::string_view a, std::string_view b);

ColumnNames namesOf(std::span<const std::size_t> chosen, const ColumnNames& columns);

/// Appends one column's part of a station's name, after a slash. An empty part is left out.
void addNamePart(std::string& name, std::string_view part);

/// Returns "it has a, b, c", for a message.
std::string listColumns(const ColumnNames& columns);
/// Returns the first few texts in quotes, with commas between them.
std::string listInQuotes(const std::vector<std::string>& texts);

} // namespace tidemark
