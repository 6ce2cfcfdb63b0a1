#pragma once

#include "engine/core/time.h"
#include "engine/formats/columns.h"
#include "engine/formats/location.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// One row or JSON line. It points into the parser, and is valid during the call that passes it.
struct Row {
    std::string_view station;
    std::optional<Time> time;
    /// NaN for each missing reading. No readings at all withdraw the station's.
    std::span<const float> readings;
    /// The row has room for one reading only, so its neighbours may belong to the same update.
    bool oneReading = false;
    /// Otherwise its station is the input's name.
    bool named = true;
    /// Its readings lie in the bytes that were fed, and so are valid for as long as those.
    bool inPlace = false;
    /// As it was written, if it was written by itself.
    std::string_view text = {};
    std::optional<Location> location = std::nullopt;
};

/// Tells a row that is repeated from another of the same station and time, such as a second trade at one price.
inline std::size_t identityOf(const Row& row)
{
    const std::string_view readings(reinterpret_cast<const char*>(row.readings.data()), row.readings.size_bytes());
    return std::hash<std::string_view>()(row.text.empty() ? readings : row.text);
}

class RowSink {
public:
    virtual ~RowSink() = default;

    /// May throw BadRow.
    virtual void row(const Row& row) = 0;
    virtual void badRow(std::size_t line, std::string_view cause) = 0;
    /// What the user should know, and the rows have shown.
    virtual void note(const std::string& /*message*/) {}
};

/// For trying a parser out.
class CountedRows final : public RowSink {
public:
    void row(const Row& row) override
    {
        ++count;
        named += row.named ? 1 : 0;
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

    std::size_t count = 0;
    std::size_t named = 0;
};

/// What a parser has made of the start of its input.
struct Layout {
    std::string format;
    ColumnNames columns;
    /// The columns read as values.
    ColumnNames values;
    /// Of the values, if the input says.
    std::string unit;
    /// What the user should know about how the input is read.
    std::vector<std::string> notes;
    /// The columns that they come from, if any.
    std::string station = {};
    ColumnNames time = {};
    /// What else has been found, such as "semicolons, a header, decimal commas".
    std::string details = {};
    /// Whether there is no header, and its columns are numbers.
    bool numbered = false;

    bool operator==(const Layout&) const = default;
};

inline constexpr std::string_view jsonLinesFormat = "JSON lines";

/// How bytes arrive, which decides what is made of those that are not data.
enum class Medium {
    File,
    /// A live stream with one beginning and one end.
    Pipe,
    /// A live stream that may be joined or cut anywhere, and outlasts any bad input.
    Link,
    Messages,
};

struct ParserSetup {
    /// The first lines of the input; at least one of them is not blank.
    std::span<const std::string_view> head;
    /// The station of rows that name none.
    std::string inputName;
    ColumnChoice choice;
    RowSink& sink;
    Medium medium = Medium::File;
};

class LineParser {
public:
    virtual ~LineParser() = default;

    /// Gets every line, those of the head too, without its ending. Throws BadRow.
    virtual void parse(std::string_view line, std::size_t number) = 0;
    virtual void finish() {}
    virtual const Layout& layout() const = 0;
};

/// Returns nothing if the head is of another format. Throws InputError if it is of this one and cannot be read.
using OpenParser = std::unique_ptr<LineParser>(const ParserSetup& setup);

OpenParser openBareParser;
OpenParser openCsvParser;
OpenParser openJsonLinesParser;
OpenParser openNdbcParser;

} // namespace tidemark
