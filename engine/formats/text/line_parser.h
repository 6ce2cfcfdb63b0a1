#pragma once

#include "engine/formats/row.h"

#include <memory>

namespace tidemark {

class LineSplitter;
class MixWatch;

struct ParserSetup {
    /// The first lines of the input; at least one of them is not blank.
    std::span<const std::string_view> head;
    /// The station of rows that name none.
    std::string inputName;
    ColumnChoice choice;
    RowSink& sink;
    Medium medium = Medium::File;
    /// Set where one parser follows another on the same input, as with messages.
    std::shared_ptr<MixWatch> watch = nullptr;
};

/// Reads the lines of one text format.
class LineParser {
public:
    virtual ~LineParser() = default;

    /// Receives every line without its ending, including the lines of the head. Throws BadRow.
    virtual void parse(std::string_view line, std::size_t number) = 0;
    virtual void finish() {}
    virtual const Layout& layout() const = 0;
    /// The cell at the end of a line, if it is read and a cut would leave it valid. `line` may lack its start.
    virtual std::string_view openEndOf(std::string_view /*line*/) const { return {}; }
    /// Whether a record may span lines and shows where it ends, as in a JSON document.
    virtual bool spansLines() const { return false; }
    /// Receives the start of a long line, whose rest follows. Only for a parser that spans lines.
    virtual void parsePart(std::string_view /*part*/, std::size_t /*number*/) {}
    /// The memory that an unfinished record takes.
    virtual std::size_t heldBytes() const { return 0; }
};

/// Returns null if the head is of another format. Throws InputError if it is of this format and cannot be read.
using OpenParser = std::unique_ptr<LineParser>(const ParserSetup& setup);

OpenParser openBareParser;
OpenParser openCsvParser;
OpenParser openJsonParser;
OpenParser openLabelledLinesParser;
OpenParser openLineProtocolParser;
OpenParser openNdbcParser;

inline constexpr const char* lineTooLong = "the line is longer than the limit of 16 MiB";

/// Parses a line, and reports it to the sink if it is bad. An absent line is one that was too long to keep.
void parseInto(LineParser& parser, RowSink& sink, const std::optional<std::string_view>& line, std::size_t number);

/// Hands over the start of a long line that has not ended, if there is a parser and it can take a line in parts.
void passOnLongLine(LineSplitter& splitter, LineParser* parser, std::size_t number);

/// A parser that refuses every line for this cause. It stands in for a table whose columns cannot be read, so that the
/// table's rows are not mistaken for bare lines.
std::unique_ptr<LineParser> createRefusingParser(std::string cause, ColumnNames columns);

} // namespace tidemark
