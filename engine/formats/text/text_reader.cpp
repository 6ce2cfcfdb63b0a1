#include "engine/formats/text/text_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/cut_cell.h"

#include <utility>

namespace tidemark {

TextReader::TextReader(std::string inputName, ColumnChoice choice, RowSink& sink)
    : m_sink(sink), m_detector(std::move(inputName), std::move(choice), Medium::File)
{
}

void TextReader::feed(std::string_view bytes)
{
    const std::span<const LineSplitter::Line> lines = m_splitter.feed(bytes);
    read(lines);
    keepEnds(lines);
    detect(More::MayCome);
}

void TextReader::finish()
{
    const std::span<const LineSplitter::Line> last = m_splitter.finish();
    if (m_parser && !last.empty() && isCutShort(last.front().value_or(""))) {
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

void TextReader::keepEnds(std::span<const LineSplitter::Line> lines)
{
    constexpr std::size_t mostLines = 64;
    constexpr std::size_t mostBytes = 80;
    for (const LineSplitter::Line& line : lines.last(std::min(lines.size(), mostLines))) {
        const std::string_view text = line.value_or("");
        m_ends.emplace_back(text.substr(text.size() - std::min(text.size(), mostBytes)));
        if (m_ends.size() > mostLines) {
            m_ends.pop_front();
        }
    }
}

bool TextReader::isCutShort(std::string_view lastLine) const
{
    std::vector<std::string_view> above;
    for (const std::string& end : m_ends) {
        above.push_back(m_parser->openEndOf(end));
    }
    return !trimmed(lastLine).starts_with('#') && isCutCell(m_parser->openEndOf(lastLine), above);
}

void TextReader::detect(More more)
{
    if (Detection found = m_detector.detect(m_sink, more); found.parser) {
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
