#pragma once

#include "line_parser.h"
#include "line_splitter.h"

namespace tidemark {

/// Bytes to rows, for any of the text formats. The first lines decide which it is.
/// Its functions throw InputError with the cause alone, for the caller to say which input it was.
class TextReader {
public:
    /// `inputName` is the station of rows that name none.
    TextReader(std::string inputName, ColumnChoice choice, RowSink& sink);

    void feed(std::string_view bytes);
    void finish();

    /// Null until the format is known.
    const Layout* layout() const { return m_parser ? &m_parser->layout() : nullptr; }
    std::size_t linesRead() const { return m_lineNumber; }

private:
    void read(std::span<const LineSplitter::Line> lines);
    void addToHead(const LineSplitter::Line& line);
    std::unique_ptr<LineParser> openParser(RowSink& sink) const;
    bool headIsEnough() const;
    void start();
    void parse(const LineSplitter::Line& line);

    std::string m_inputName;
    ColumnChoice m_choice;
    RowSink& m_sink;
    LineSplitter m_splitter;
    /// The first lines, from the first that is not blank, held back until the format is known.
    std::vector<std::optional<std::string>> m_head;
    std::size_t m_headBytes = 0;
    std::unique_ptr<LineParser> m_parser;
    std::size_t m_lineNumber = 0;
};

} // namespace tidemark
