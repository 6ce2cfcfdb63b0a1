#pragma once

#include "engine/core/readings.h"
#include "engine/core/series/series_name.h"
#include "engine/core/time.h"
#include "engine/formats/columns.h"
#include "engine/formats/location.h"
#include "engine/formats/units/unit.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// One row of a table, JSON line or frame. It points into its reader, and is valid during the call that passes it.
struct Row {
    std::string_view station;
    std::optional<Time> time;
    /// NaN for each missing reading. A row with no readings at all withdraws the station's readings. They are wide only
    /// if one of them needs it.
    Readings readings;
    /// The row has room for one reading only, so its neighbours may belong to the same update.
    bool oneReading = false;
    /// Whether the row names its station. If not, `station` is the input's name.
    bool named = true;
    /// The readings lie in the bytes that were fed to the reader, and stay valid for as long as those bytes do.
    bool inPlace = false;
    /// The row as it was written. Empty if it has no line of its own.
    std::string_view text = {};
    StatedLocation location = {};
    /// The unit of each reading, as written; the last stands for any readings after it. Empty if none has a unit.
    std::span<const Unit> units = {};
    /// It comes from a frame or from raw numbers, where no value is taken for a missing-value code unasked.
    bool raw = false;
    /// These two are as in SeriesName. With --variables, a line of the input gives one Row for each variable in it.
    std::string_view variable = {};
    std::optional<std::string_view> group = std::nullopt;
    /// Its place among the rows of a file. Each variable's rows are judged apart, so they may overtake the others'.
    std::uint64_t order = 0;
    /// The text of its reader's VariableStatement. A source must not pool rows whose statements disagree.
    std::string_view statedVariable = {};

    SeriesName series() const { return {station, variable, group}; }
};

/// A hash that distinguishes a repeated row from another row of the same station and time, such as a second trade at
/// one price.
inline std::size_t identityOf(const Row& row)
{
    const std::string_view readings(row.readings.bytes().data(), row.readings.bytes().size());
    return std::hash<std::string_view>()(row.text.empty() ? readings : row.text);
}

/// Receives what a reader finds in an input.
class RowSink {
public:
    virtual ~RowSink() = default;

    /// May throw BadRow.
    virtual void row(const Row& row) = 0;
    virtual void badRow(std::size_t line, std::string_view cause) = 0;
    /// A message for the user about something that became apparent while the rows were read.
    virtual void note(const std::string& /*message*/) {}
};

/// How an input is read, as found from its start.
struct Layout {
    std::string format;
    ColumnNames columns;
    /// The columns read as values.
    ColumnNames values;
    /// The unit of the values, if the input states one.
    std::string unit;
    /// What the user should know about how the input is read.
    std::vector<std::string> notes;
    /// The columns that hold the station and the time, if there are any.
    ColumnNames station = {};
    ColumnNames time = {};
    /// What else has been found, such as "semicolons, a header, decimal commas".
    std::string details = {};
    /// Whether there is no header, so that the columns go by number.
    bool numbered = false;
    /// With --variables: those that have been met so far, in order. `values` then has their names, and `unit` is empty.
    std::vector<Variable> variables = {};
    /// The items of --variables that have fitted nothing so far.
    ColumnNames lacking = {};
    /// Some of the variables of a long table that were not asked for.
    ColumnNames otherVariables = {};

    bool operator==(const Layout&) const = default;
};

/// How bytes arrive. It decides how a format is detected, and whether bad input is fatal or is skipped.
enum class Medium {
    File,
    /// A live stream with one beginning and one end.
    Pipe,
    /// A live stream that may be joined or cut anywhere, and is read on after any bad input.
    Link,
    /// Datagrams and brokers' messages, each of which is complete in itself.
    Messages,
};

} // namespace tidemark
