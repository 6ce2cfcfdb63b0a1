#pragma once

#include "engine/formats/row.h"

#include <memory>

namespace tidemark {

struct ParserSetup {
    /// The first lines of the input; at least one of them is not blank.
    std::span<const std::string_view> head;
    /// The station of rows that name none.
    std::string inputName;
    ColumnChoice choice;
    RowSink& sink;
    Medium medium = Medium::File;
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
};

/// Returns null if the head is of another format. Throws InputError if it is of this format and cannot be read.
using OpenParser = std::unique_ptr<LineParser>(const ParserSetup& setup);

OpenParser openBareParser;
OpenParser openCsvParser;
OpenParser openJsonLinesParser;
OpenParser openNdbcParser;

inline constexpr const char* lineTooLong = "the line is longer than the limit of 16 MiB";

/// Parses a line, and reports it to the sink if it is bad. An absent line is one that was too long to keep.
void parseInto(LineParser& parser, RowSink& sink, const std::optional<std::string_view>& line, std::size_t number);

/// A parser that refuses every line for this cause. It stands in for a table whose columns cannot be read, so that the
/// table's rows are not mistaken for bare lines.
std::unique_ptr<LineParser> createRefusingParser(std::string cause, ColumnNames columns);

} // namespace tidemark
