#pragma once

#include "engine/formats/row_reader.h"
#include "engine/formats/text/text_head.h"

namespace tidemark {

/// Reads a stream of text that may start with a banner or noise, or in the middle of a line. It holds lines back only
/// until they tell the format, and counts those that turn out not to be data as bad rows.
///
/// On a pipe, columns that cannot be read are an InputError. On a link, the rows are refused until better ones come,
/// and after finish() another stream may follow, under the same header.
class LiveTextReader final : public RowReader {
public:
    LiveTextReader(std::string inputName, ColumnChoice choice, Medium medium, RowSink& sink);

    void feed(std::string_view bytes) override;
    void finish() override;
    void stop() override;

    const Layout* layout() const override { return m_parser ? &m_parser->layout() : nullptr; }
    std::size_t linesRead() const override { return m_lineNumber; }
    std::size_t heldBytes() const override { return m_splitter->heldBytes() + m_head.bytes(); }

private:
    enum class More { MayCome, No };

    void read(const LineSplitter::Line& line);
    bool parseUnlessNewFormat(const LineSplitter::Line& line);
    void parse(const LineSplitter::Line& line);
    bool startsNewFormat(std::string_view line) const;
    void decide(More more);
    bool isConvincing(const TextHead::Trial& trial, More more) const;
    void start(std::unique_ptr<LineParser> parser);
    void refuseHead(const std::string& cause);
    bool onLink() const { return m_head.medium() == Medium::Link; }

    RowSink& m_sink;
    std::optional<LineSplitter> m_splitter{std::in_place};
    TextHead m_head;
    std::unique_ptr<LineParser> m_parser;
    /// Whether the parser's column names are usual or were asked for. Otherwise it gives way to a line with such names.
    bool m_expected = false;
    /// Binary noise holds a short number on a line of its own every few hundred kilobytes.
    bool m_sawNoise = false;
    std::size_t m_lineNumber = 0;
};

} // namespace tidemark
