#include "engine/formats/text/text_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <utility>

namespace tidemark {

TextReader::TextReader(std::string inputName, ColumnChoice choice, RowSink& sink)
    : m_sink(sink), m_head(std::move(inputName), std::move(choice), Medium::File)
{
}

void TextReader::feed(std::string_view bytes)
{
    read(m_splitter.feed(bytes));
    if (!m_parser && headIsEnough()) {
        start();
    }
}

void TextReader::finish()
{
    read(m_splitter.finish());
    if (!m_parser && m_head.lines().empty()) {
        throw NotData("it is empty");
    }
    if (!m_parser) {
        start();
    }
    m_parser->finish();
}

void TextReader::read(std::span<const LineSplitter::Line> lines)
{
    for (const LineSplitter::Line& line : lines) {
        if (m_parser) {
            parse(line);
        } else if (!m_head.lines().empty() || !line || !trimmed(*line).empty()) {
            addToHead(line);
        } else {
            ++m_lineNumber;
        }
    }
}

void TextReader::addToHead(const LineSplitter::Line& line)
{
    const bool first = m_head.lines().empty();
    if (first && !line) {
        throw NotData(lineTooLong);
    }
    if (first && line->starts_with("SQLite format 3")) {
        throw NotData("it may be a recording, and one of those is opened only by its own name");
    }
    if (first && line->starts_with("PK\3\4")) {
        throw NotData("it is a zip archive or a workbook; unpack it, or save the sheet as CSV");
    }
    if (first && (line->starts_with("CDF\1") || line->starts_with("CDF\2") || line->find("NUMPY\1") < 4)) {
        throw NotData("it is not text; netCDF and .npy files are read only from a disk, and not gzipped");
    }
    if (first && (sameName(line->substr(0, 9), "<!doctype") || sameName(line->substr(0, 5), "<html") ||
                  line->starts_with("<?xml"))) {
        throw NotData("it is a web page or XML; a download may have given an error page in place of the data");
    }
    if (first && isBinary(*line)) {
        throw NotData(notText);
    }
    m_head.add(line);
    if (m_head.full()) {
        start();
    }
}

/// The lines so far are enough once they give a row under column names that were expected, or several under any.
bool TextReader::headIsEnough() const
{
    if (m_head.lines().empty()) {
        return false;
    }
    try {
        const TextHead::Trial trial = m_head.tryOut();
        return trial.rows.count >= (trial.expected ? 1 : TextHead::severalRows);
    } catch (const InputError&) {
        return m_head.lines().size() > TextHead::longestBanner;
    }
}

void TextReader::start()
{
    m_parser = m_head.open(m_sink);
    for (const std::optional<std::string>& line : m_head.take()) {
        parse(line);
    }
}

void TextReader::parse(const LineSplitter::Line& line)
{
    parseInto(*m_parser, m_sink, line, ++m_lineNumber);
}

} // namespace tidemark
