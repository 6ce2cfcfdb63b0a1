#include "engine/formats/text/text_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <utility>

namespace tidemark {

TextReader::TextReader(std::string inputName, ColumnChoice choice, RowSink& sink)
    : m_sink(sink), m_splitter(choice.encoding), m_detector(std::move(inputName), std::move(choice), Medium::File)
{
}

void TextReader::feed(std::string_view bytes)
{
    const std::span<const LineSplitter::Line> lines = m_splitter.feed(bytes);
    read(lines);
    m_ends.add(lines);
    if (!lines.empty()) {
        detect(More::MayCome);
    }
    if (!m_parser) {
        adopt(m_detector.detectBeforeLongLine(m_sink, m_splitter.longStart()));
    }
    passOnLongLine(m_splitter, m_parser.get(), m_lineNumber + 1);
}

void TextReader::finish()
{
    const std::span<const LineSplitter::Line> last = m_splitter.finish();
    if (m_parser && !last.empty() && m_ends.showCut(last.front().value_or(""), *m_parser)) {
        stop();
        m_sink.badRow(++m_lineNumber, "the file is cut short here: the line has no ending, and its last cell is "
                                      "shorter than those above");
        return;
    }
    read(last);
    stop();
    if (!m_parser) {
        throw NotData("it is empty");
    }
}

void TextReader::stop()
{
    detect(More::No);
    if (m_parser) {
        m_parser->finish();
    }
}

void TextReader::read(std::span<const LineSplitter::Line> lines)
{
    for (const LineSplitter::Line& line : lines) {
        if (m_parser) {
            parse(line);
        } else if (m_detector.empty() && line && trimmed(*line).empty()) {
            ++m_lineNumber;
        } else {
            m_detector.add(line);
            if (m_detector.full()) {
                detect(More::No);
            }
        }
    }
}

void TextReader::detect(More more)
{
    adopt(m_detector.detect(m_sink, more));
}

void TextReader::adopt(Detection found)
{
    if (found.parser) {
        m_parser = std::move(found.parser);
        for (const std::optional<std::string>& line : m_detector.take()) {
            parse(line);
        }
    }
}

void TextReader::parse(const LineSplitter::Line& line)
{
    parseInto(*m_parser, m_sink, line, ++m_lineNumber);
}

} // namespace tidemark
