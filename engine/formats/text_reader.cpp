#include "text_reader.h"

#include "cell_text.h"
#include "input_error.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tidemark {
namespace {

/// Tried in this order. CSV takes whatever is left.
constexpr std::array<OpenParser*, 3> formats = {openJsonLinesParser, openNdbcParser, openCsvParser};

constexpr std::size_t headLines = 50;
constexpr std::size_t headBytes = std::size_t{1} << 20;
constexpr const char* lineTooLong = "the line is longer than the limit of 16 MiB";

void parseInto(LineParser& parser, RowSink& sink, const LineSplitter::Line& line, std::size_t number)
{
    try {
        parser.parse(line.value_or(""), number);
        if (!line) {
            throw BadRow(lineTooLong);
        }
    } catch (const BadRow& bad) {
        sink.badRow(number, bad.what());
    }
}

} // namespace

TextReader::TextReader(std::string inputName, ColumnChoice choice, RowSink& sink)
    : m_inputName(std::move(inputName)), m_choice(std::move(choice)), m_sink(sink)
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
    if (!m_parser && m_head.empty()) {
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
        } else if (!m_head.empty() || !line || !trimmed(*line).empty()) {
            addToHead(line);
        } else {
            ++m_lineNumber;
        }
    }
}

void TextReader::addToHead(const LineSplitter::Line& line)
{
    if (m_head.empty() && !line) {
        throw NotData(lineTooLong);
    }
    if (m_head.empty() && line->starts_with("SQLite format 3")) {
        throw NotData("it may be a recording, and one of those is opened only by its own name");
    }
    if (m_head.empty() && std::ranges::any_of(*line, [](unsigned char c) { return c < '\t'; })) {
        throw NotData("it is not text (NDBC, CSV and JSON lines are read; files may be gzipped)");
    }
    m_head.emplace_back(line);
    m_headBytes += line ? line->size() : 0;
    if (m_head.size() == headLines || m_headBytes > headBytes) {
        start();
    }
}

std::unique_ptr<LineParser> TextReader::openParser(RowSink& sink) const
{
    std::vector<std::string_view> head(m_head.size());
    std::ranges::transform(m_head, head.begin(),
                           [](const std::optional<std::string>& line) { return line ? *line : std::string_view(); });
    const ParserSetup setup{head, m_inputName, m_choice, sink};
    std::unique_ptr<LineParser> parser;
    for (const auto* open = formats.begin(); !parser; ++open) {
        parser = (*open)(setup);
    }
    return parser;
}

/// A live input cannot wait for a full head, and its first lines may be a banner. So the lines so far are tried out:
/// they are enough once they give a row under column names that were expected, or several under any.
bool TextReader::headIsEnough() const
{
    if (m_head.empty()) {
        return false;
    }
    constexpr std::size_t severalRows = 3;
    constexpr std::size_t longestBanner = 20;
    CountedRows rows;
    try {
        const std::unique_ptr<LineParser> parser = openParser(rows);
        for (const std::optional<std::string>& line : m_head) {
            parseInto(*parser, rows, line, 0);
        }
        const Layout& layout = parser->layout();
        const bool expected =
            layout.format == "NDBC" || std::ranges::any_of(layout.columns, [this](const std::string& name) {
                return isExpectedName(name, m_choice);
            });
        return rows.count >= (expected ? 1 : severalRows);
    } catch (const InputError&) {
        return m_head.size() > longestBanner;
    }
}

void TextReader::start()
{
    m_parser = openParser(m_sink);
    for (const std::optional<std::string>& line : std::exchange(m_head, {})) {
        parse(line);
    }
}

void TextReader::parse(const LineSplitter::Line& line)
{
    parseInto(*m_parser, m_sink, line, ++m_lineNumber);
}

} // namespace tidemark
