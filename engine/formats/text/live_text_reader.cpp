#include "engine/formats/text/live_text_reader.h"

#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tidemark {

LiveTextReader::LiveTextReader(std::string inputName, ColumnChoice choice, Medium medium, RowSink& sink)
    : m_sink(choice, medium, sink), m_splitter(std::in_place, choice.encoding),
      m_detector(std::move(inputName), std::move(choice), medium)
{
}

void LiveTextReader::feed(std::string_view bytes)
{
    const std::span<const LineSplitter::Line> lines = m_splitter->feed(bytes);
    if (!lines.empty()) {
        for (const LineSplitter::Line& line : lines.subspan(refusesFirst(lines.front()) ? 1 : 0)) {
            read(line);
        }
        detect(More::MayCome);
    }
    const auto hasText = [](const LineSplitter::Line& line) { return line && !line->empty(); };
    if (const auto last = std::ranges::find_if(lines | std::views::reverse, hasText); last != lines.rend()) {
        m_lastSeparators = separatorsIn(**last);
    }
    if (m_trustsEnd) {
        m_ends.add(lines);
    }
    if (!onLink()) {
        if (!m_current.parser) {
            adopt(m_detector.detectBeforeLongLine(m_sink, m_splitter->longStart()));
        }
        passOnLongLine(*m_splitter, m_current.parser.get(), m_lineNumber + 1);
    }
    m_splitter->dropLines();
}

bool LiveTextReader::refusesFirst(const LineSplitter::Line& line)
{
    const std::optional<CutLine> cut = std::exchange(m_cutLine, std::nullopt);
    if (!m_spoiledBy.empty()) {
        refuseSpoiledLine();
        return true;
    }
    if (cut && line && cut->mayContinueWith(*line)) {
        m_sink.badRow(++m_lineNumber, inQuotes(*line) + " may be the rest of the line that was cut short");
        return true;
    }
    return false;
}

void LiveTextReader::spoil(std::string_view cause)
{
    m_spoiledBy = cause;
    feed("?"); // It stands for the lost bytes, so that the line exists even if it has no others.
}

void LiveTextReader::refuseSpoiledLine()
{
    if (!m_current.parser) {
        m_detector.setNoisy(true);
        detect(More::No);
    }
    m_sink.badRow(++m_lineNumber, std::exchange(m_spoiledBy, {}));
}

/// A number that has lost its last digits still reads as a number, whereas JSON shows whether it is complete.
bool LiveTextReader::mayBeCutShort(std::string_view line) const
{
    const bool inDocument = m_current.parser ? m_current.parser->spansLines() : startsJsonMessage(line);
    return !trimmed(line).empty() && formatOfLine(line) == nullptr && !inDocument &&
           (!m_trustsEnd || (m_current.parser && m_ends.showCut(line, *m_current.parser)));
}

void LiveTextReader::finish()
{
    if (!m_spoiledBy.empty()) {
        m_splitter.emplace(m_detector.choice().encoding);
        refuseSpoiledLine();
    }
    for (const LineSplitter::Line& line : m_splitter->finish()) {
        if (line && mayBeCutShort(*line)) {
            m_cutLine.emplace(*line, m_lastSeparators);
            detect(More::No);
            m_sink.badRow(++m_lineNumber, inQuotes(*line) + " has no line ending, so it may be cut short");
        } else {
            read(line);
        }
    }
    stop();
    if (!m_current.parser && !onLink() && m_lineNumber == 0) {
        throw NotData("it is empty");
    }
    m_splitter.emplace(m_detector.choice().encoding);
    m_lineNumber = 0;
    m_detector.setNoisy(false);
    // Only a header with expected names is carried over to the next stream.
    if (!m_current.expected || m_current.format->namesFields) {
        m_current = {};
    }
}

void LiveTextReader::stop()
{
    detect(More::No);
    if (m_current.parser) {
        m_current.parser->finish();
    }
}

void LiveTextReader::read(const LineSplitter::Line& line)
{
    if (m_current.parser && parseUnlessNewFormat(line)) {
        return;
    }
    m_current = {};
    if (!line || isBinary(*line)) {
        m_detector.setNoisy(true);
        detect(More::No);
        m_sink.badRow(++m_lineNumber, line ? notText : lineTooLong);
    } else if (m_detector.empty() && trimmed(*line).empty()) {
        ++m_lineNumber;
    } else {
        m_detector.add(line);
        if (m_detector.full()) {
            detect(More::No);
        }
    }
}

bool LiveTextReader::parseUnlessNewFormat(const LineSplitter::Line& line)
{
    if (line && !linesDescribeThemselves() && formatOfLine(*line) != nullptr && m_detector.startsNewFormat(*line)) {
        return false;
    }
    if (m_current.expected || !line) {
        parse(line);
        return true;
    }
    try {
        m_current.parser->parse(*line, m_lineNumber + 1);
    } catch (const BadRow& bad) {
        if (m_detector.startsNewFormat(*line)) {
            return false;
        }
        m_sink.badRow(m_lineNumber + 1, bad.what());
    } catch (const InputError& error) {
        ++m_lineNumber;
        refuseUntilNewHeader(error);
        return true;
    }
    ++m_lineNumber;
    return true;
}

void LiveTextReader::parse(const LineSplitter::Line& line)
{
    try {
        parseInto(*m_current.parser, m_sink, line, ++m_lineNumber);
    } catch (const InputError& error) {
        refuseUntilNewHeader(error);
    }
}

/// For an error that is being handled, such as a second header that lacks the columns that are being read.
void LiveTextReader::refuseUntilNewHeader(const InputError& error)
{
    if (!onLink()) {
        std::rethrow_exception(std::current_exception());
    }
    m_current = {createRefusingParser(error.what(), {})};
    m_sink.badRow(m_lineNumber, error.what());
}

void LiveTextReader::detect(More more)
{
    if (Detection found = m_detector.detect(m_sink, more); found.parser) {
        adopt(std::move(found));
    } else if (more == More::No) {
        refuseHeldLines(found.cause);
    }
}

void LiveTextReader::adopt(Detection found)
{
    if (found.parser) {
        m_current = std::move(found);
        for (const std::optional<std::string>& line : m_detector.take()) {
            parse(line);
        }
    }
}

void LiveTextReader::refuseHeldLines(const std::string& cause)
{
    for (const std::optional<std::string>& line : m_detector.take()) {
        ++m_lineNumber;
        if (!trimmed(*line).empty()) {
            m_sink.badRow(m_lineNumber, cause.empty() ? whyNotData(*line) : cause);
        }
    }
}

bool LiveTextReader::linesDescribeThemselves() const
{
    return m_current.format != nullptr && m_current.format->isSelfDescribingLine != nullptr;
}

} // namespace tidemark
