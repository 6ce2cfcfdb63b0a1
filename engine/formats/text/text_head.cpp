#include "engine/formats/text/text_head.h"

#include "engine/core/input_error.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tidemark {
namespace {

/// Tried in this order. CSV takes whatever is left.
constexpr std::array<OpenParser*, 4> formats = {openJsonLinesParser, openNdbcParser, openBareParser, openCsvParser};

constexpr std::size_t headLines = 50;
/// Archives put hundreds of lines of these above a header.
constexpr std::size_t mostComments = 1000;
constexpr std::size_t headBytes = std::size_t{1} << 20;

} // namespace

bool isBinary(std::string_view text)
{
    unsigned char lowest = 0xff; // With no early exit, the loop vectorises.
    for (const char c : text) {
        lowest = std::min(lowest, static_cast<unsigned char>(c));
    }
    return lowest < '\t';
}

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

TextHead::TextHead(std::string inputName, ColumnChoice choice, Medium medium)
    : m_inputName(std::move(inputName)), m_choice(std::move(choice)), m_medium(medium)
{
}

void TextHead::add(const LineSplitter::Line& line)
{
    m_lines.emplace_back(line);
    m_bytes += line ? line->size() : 0;
    m_comments += m_medium == Medium::File && line && line->starts_with('#') && m_comments < mostComments ? 1 : 0;
}

TextHead::Lines TextHead::take()
{
    m_bytes = 0;
    m_comments = 0;
    return std::exchange(m_lines, {});
}

bool TextHead::full() const
{
    return m_lines.size() >= headLines + m_comments || m_bytes > headBytes;
}

std::unique_ptr<LineParser> TextHead::open(RowSink& sink) const
{
    std::vector<std::string_view> head(m_lines.size());
    std::ranges::transform(m_lines, head.begin(),
                           [](const std::optional<std::string>& line) { return line ? *line : std::string_view(); });
    const ParserSetup setup{head, m_inputName, m_choice, sink, m_medium};
    std::unique_ptr<LineParser> parser;
    for (const auto* opener = formats.begin(); !parser; ++opener) {
        parser = (*opener)(setup);
    }
    return parser;
}

TextHead::Trial TextHead::tryOut() const
{
    Trial trial;
    const std::unique_ptr<LineParser> parser = open(trial.rows);
    for (const std::optional<std::string>& line : m_lines) {
        parseInto(*parser, trial.rows, line, 0);
    }
    trial.layout = parser->layout();
    trial.expected = trial.layout.format == "NDBC" || hasExpectedName(trial.layout.columns, m_choice) ||
                     (trial.layout.numbered && m_medium != Medium::File);
    return trial;
}

} // namespace tidemark
