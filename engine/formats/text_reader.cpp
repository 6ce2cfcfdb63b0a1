#include "text_reader.h"

#include "cell_text.h"
#include "input_error.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// Tried in this order. CSV takes whatever is left.
constexpr std::array<OpenParser*, 3> formats = {openJsonLinesParser, openNdbcParser, openCsvParser};

constexpr std::size_t headLines = 50;
constexpr const char* lineTooLong = "the line is longer than the limit of 16 MiB";

} // namespace

TextReader::TextReader(std::string inputName, ColumnChoice choice, RowSink& sink)
    : m_inputName(std::move(inputName)), m_choice(std::move(choice)), m_sink(sink)
{
}

void TextReader::feed(std::string_view bytes)
{
    read(m_splitter.feed(bytes));
}

void TextReader::finish()
{
    read(m_splitter.finish());
    if (!m_parser) {
        throw NotData("it is empty");
    }
    m_parser->finish();
}

void TextReader::read(std::span<const LineSplitter::Line> lines)
{
    for (; !lines.empty(); lines = lines.subspan(1)) {
        const LineSplitter::Line& line = lines.front();
        ++m_lineNumber;
        if (!m_parser) {
            if (line && trimmed(*line).empty()) {
                continue;
            }
            openParser(lines);
        }
        try {
            if (!line) {
                throw BadRow(lineTooLong);
            }
            m_parser->parse(*line, m_lineNumber);
        } catch (const BadRow& bad) {
            m_sink.badRow(m_lineNumber, bad.what());
        }
    }
}

void TextReader::openParser(std::span<const LineSplitter::Line> lines)
{
    if (!lines.front()) {
        throw NotData(lineTooLong);
    }
    if (std::ranges::any_of(*lines.front(), [](unsigned char c) { return c < '\t'; })) {
        throw NotData("it is not text (NDBC, CSV and JSON lines are read, gzipped or not)");
    }
    std::vector<std::string_view> head;
    for (const LineSplitter::Line& line : lines.first(std::min(lines.size(), headLines))) {
        head.push_back(line.value_or(""));
    }
    const ParserSetup setup{head, m_inputName, m_choice, m_sink};
    for (OpenParser* const open : formats) {
        m_parser = open(setup);
        if (m_parser) {
            return;
        }
    }
}

} // namespace tidemark
