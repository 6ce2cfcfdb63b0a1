#include "engine/formats/text/live_text_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// Stands in for a table whose columns cannot be read, so that its rows are not taken for bare lines.
class RefusingParser final : public LineParser {
public:
    RefusingParser(std::string cause, ColumnNames columns) : m_cause(std::move(cause))
    {
        m_layout.columns = std::move(columns);
    }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        if (!trimmed(line).empty()) {
            throw BadRow(m_cause);
        }
    }

    const Layout& layout() const override { return m_layout; }

private:
    std::string m_cause;
    Layout m_layout;
};

bool startsLikeJson(std::string_view line)
{
    line = trimmed(line);
    return line.starts_with('{') && trimmed(line.substr(1)).starts_with('"') && !line.starts_with("{\"\"");
}

} // namespace

LiveTextReader::LiveTextReader(std::string inputName, ColumnChoice choice, Medium medium, RowSink& sink)
    : m_sink(sink), m_head(std::move(inputName), std::move(choice), medium)
{
}

void LiveTextReader::feed(std::string_view bytes)
{
    const std::span<const LineSplitter::Line> lines = m_splitter->feed(bytes);
    for (const LineSplitter::Line& line : lines) {
        read(line);
    }
    if (!lines.empty()) {
        decide(More::MayCome);
    }
    m_splitter->dropLines();
}

void LiveTextReader::finish()
{
    for (const LineSplitter::Line& line : m_splitter->finish()) {
        // A number that has lost its last digits still reads as one. JSON shows whether it is whole.
        if (onLink() && line && !trimmed(*line).empty() && !startsLikeJson(*line)) {
            decide(More::No);
            m_sink.badRow(++m_lineNumber, inQuotes(*line) + " has no line ending, so it may be cut short");
        } else {
            read(line);
        }
    }
    decide(More::No);
    if (m_parser) {
        m_parser->finish();
    } else if (!onLink() && m_lineNumber == 0) {
        throw NotData("it is empty");
    }
    m_splitter.emplace();
    m_lineNumber = 0;
    m_sawNoise = false;
    if (m_parser && (!m_expected || m_parser->layout().format == jsonLinesFormat)) {
        m_parser.reset();
    }
}

void LiveTextReader::stop()
{
    decide(More::No);
    if (m_parser) {
        m_parser->finish();
    }
}

void LiveTextReader::read(const LineSplitter::Line& line)
{
    if (m_parser && parseUnlessNewFormat(line)) {
        return;
    }
    m_parser.reset();
    if (!line || isBinary(*line)) {
        m_sawNoise = true;
        decide(More::No);
        m_sink.badRow(++m_lineNumber, line ? notText : lineTooLong);
    } else if (m_head.lines().empty() && trimmed(*line).empty()) {
        ++m_lineNumber;
    } else {
        m_head.add(line);
        if (m_head.full()) {
            decide(More::No);
        }
    }
}

bool LiveTextReader::parseUnlessNewFormat(const LineSplitter::Line& line)
{
    if (line && startsLikeJson(*line) && m_parser->layout().format != jsonLinesFormat && startsNewFormat(*line)) {
        return false;
    }
    if (m_expected || !line) {
        parse(line);
        return true;
    }
    try {
        m_parser->parse(*line, m_lineNumber + 1);
    } catch (const BadRow& bad) {
        if (startsNewFormat(*line)) {
            return false;
        }
        m_sink.badRow(m_lineNumber + 1, bad.what());
    }
    ++m_lineNumber;
    return true;
}

void LiveTextReader::parse(const LineSplitter::Line& line)
{
    try {
        parseInto(*m_parser, m_sink, line, ++m_lineNumber);
    } catch (const InputError& error) { // A second header lacks the columns.
        if (!onLink()) {
            throw;
        }
        m_parser = std::make_unique<RefusingParser>(error.what(), ColumnNames());
        m_expected = false;
        m_sink.badRow(m_lineNumber, error.what());
    }
}

bool LiveTextReader::startsNewFormat(std::string_view line) const
{
    TextHead alone(m_head.inputName(), m_head.choice(), m_head.medium());
    alone.add(line);
    try {
        return !isBinary(line) && alone.tryOut().expected;
    } catch (const InputError&) {
        return false;
    }
}

void LiveTextReader::decide(More more)
{
    const TextHead::Lines& lines = m_head.lines();
    if (lines.empty()) {
        return;
    }
    const bool waitedEnough = more == More::No || lines.size() > TextHead::longestBanner;
    const bool fatal = !onLink() && waitedEnough && !m_sawNoise;
    std::string cause;
    std::unique_ptr<LineParser> parser;
    try {
        const TextHead::Trial trial = m_head.tryOut();
        m_expected = trial.expected;
        parser = isConvincing(trial, more) ? m_head.open(m_sink) : nullptr;
    } catch (const ColumnError& error) {
        if (fatal) {
            throw;
        }
        const bool isData = hasExpectedName(error.columns(), m_head.choice()) ||
                            std::ranges::any_of(lines, [](const std::optional<std::string>& line) {
                                return startsLikeJson(*line) || isBareLine(*line);
                            });
        const std::string refusal =
            error.what() + std::string(isBareLine(*lines.back()) ? " (if that is a banner, use --no-header)" : "");
        m_expected = false;
        parser = onLink() && isData ? std::make_unique<RefusingParser>(refusal, error.columns()) : nullptr;
    } catch (const InputError& error) {
        if (fatal) {
            throw;
        }
        cause = error.what();
    }
    if (parser) {
        start(std::move(parser));
    } else if (more == More::No) {
        refuseHead(cause);
    }
}

bool LiveTextReader::isConvincing(const TextHead::Trial& trial, More more) const
{
    if (trial.expected) {
        return trial.rows.count > 0 || more == More::No;
    }
    const bool bare = trial.layout.format == bareFormat;
    const bool oneIsEnough = (bare && trial.rows.named > 0) || (!m_sawNoise && (bare || more == More::No));
    return trial.rows.count >= (oneIsEnough ? 1 : TextHead::severalRows);
}

void LiveTextReader::start(std::unique_ptr<LineParser> parser)
{
    m_parser = std::move(parser);
    for (const std::optional<std::string>& line : m_head.take()) {
        parse(line);
    }
}

void LiveTextReader::refuseHead(const std::string& cause)
{
    for (const std::optional<std::string>& line : m_head.take()) {
        ++m_lineNumber;
        if (!trimmed(*line).empty()) {
            m_sink.badRow(m_lineNumber, cause.empty() ? whyNotData(*line) : cause);
        }
    }
}

} // namespace tidemark
