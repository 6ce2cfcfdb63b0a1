#pragma once

#include "engine/formats/format_detector.h"
#include "engine/formats/text/line_ends.h"

namespace tidemark {

/// Reads a file in any of the text formats. Its first lines are held back until their format is known.
class TextReader final : public RowReader {
public:
    /// `inputName` is the station of rows that name none.
    TextReader(std::string inputName, ColumnChoice choice, RowSink& sink);

    void feed(std::string_view bytes) override;
    /// A last line without an ending is a bad row if the lines above it show that it is cut short.
    void finish() override;
    /// A last line without an ending is left out.
    void stop() override;

    const Layout* layout() const override { return m_parser ? &m_parser->layout() : nullptr; }
    std::size_t linesRead() const override { return m_lineNumber; }
    std::size_t heldBytes() const override { return m_splitter.heldBytes() + m_detector.heldBytes(); }

private:
    using More = FormatDetector::More;

    void read(std::span<const LineSplitter::Line> lines);
    void detect(More more);
    void adopt(Detection found);
    void parse(const LineSplitter::Line& line);

    RowSink& m_sink;
    LineSplitter m_splitter;
    FormatDetector m_detector;
    std::unique_ptr<LineParser> m_parser;
    std::size_t m_lineNumber = 0;
    LineEnds m_ends;
};

} // namespace tidemark
