#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/format_detector.h"
#include "engine/formats/numbers/code_filter.h"
#include "engine/formats/text/line_ends.h"
#include "engine/formats/text/line_parts.h"

namespace tidemark {

/// Reads a stream of text that may start with a banner or noise, or in the middle of a line. It holds lines back only
/// until their format is known, and counts the lines that turn out not to be data as bad rows.
///
/// On a pipe, columns that cannot be read are an InputError. On a link, the rows are refused until readable ones come,
/// and after finish() another stream may follow, under the same header. Its first line is refused if it may be the rest
/// of one that was cut short.
class LiveTextReader final : public RowReader {
public:
    LiveTextReader(std::string inputName, ColumnChoice choice, Medium medium, RowSink& sink);

    void feed(std::string_view bytes) override;
    void finish() override;
    void stop() override;
    /// Makes the line that is under way a bad row.
    void spoil(std::string_view cause);
    /// Makes finish() refuse a last line that has no ending, as it always does on a link.
    void distrustEnd() { m_trustsEnd = false; }

    const Layout* layout() const override { return m_current.parser ? &m_current.parser->layout() : nullptr; }
    std::size_t linesRead() const override { return m_lineNumber; }
    std::size_t heldBytes() const override
    {
        return m_splitter->heldBytes() + m_detector.heldBytes() +
               (m_current.parser ? m_current.parser->heldBytes() : 0);
    }

private:
    using More = FormatDetector::More;

    void read(const LineSplitter::Line& line);
    /// Returns whether the first line that a feed completes is a bad row for what came before it, and counts it if so.
    bool refusesFirst(const LineSplitter::Line& line);
    void refuseSpoiledLine();
    /// For a last line that has no ending.
    bool mayBeCutShort(std::string_view line) const;
    bool parseUnlessNewFormat(const LineSplitter::Line& line);
    void parse(const LineSplitter::Line& line);
    void refuseUntilNewHeader(const InputError& error);
    void detect(More more);
    void adopt(Detection found);
    void refuseHeldLines(const std::string& cause);
    bool linesDescribeThemselves() const;
    bool onLink() const { return m_detector.medium() == Medium::Link; }

    CodeFilter m_sink;
    std::optional<LineSplitter> m_splitter;
    FormatDetector m_detector;
    /// A parser whose column names are not expected is replaced as soon as a line with expected names comes.
    Detection m_current;
    std::size_t m_lineNumber = 0;
    bool m_trustsEnd = !onLink();
    /// Kept only while the end is trusted.
    LineEnds m_ends;
    /// Why the line that is under way is a bad row. Empty if it is not.
    std::string m_spoiledBy;
    /// Those of the last whole line that is not empty.
    std::optional<std::size_t> m_lastSeparators;
    /// Set from the end of a stream in the middle of a line until the next whole line.
    std::optional<CutLine> m_cutLine;
};

} // namespace tidemark
