#include "engine/formats/text/live_text_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"

#include <utility>

namespace tidemark {

LiveTextReader::LiveTextReader(std::string inputName, ColumnChoice choice, Medium medium, RowSink& sink)
    : m_sink(sink), m_detector(std::move(inputName), std::move(choice), medium)
{
}

void LiveTextReader::feed(std::string_view bytes)
{
    const std::span<const LineSplitter::Line> lines = m_splitter->feed(bytes);
    const bool firstIsSpoiled = !lines.empty() && !m_spoiledBy.empty();
    if (firstIsSpoiled) {
        refuseSpoiledLine();
    }
    for (const LineSplitter::Line& line : lines.subspan(firstIsSpoiled ? 1 : 0)) {
        read(line);
    }
    if (!lines.empty()) {
        detect(More::MayCome);
    }
    m_splitter->dropLines();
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

void LiveTextReader::finish()
{
    if (!m_spoiledBy.empty()) {
        m_splitter.emplace();
        refuseSpoiledLine();
    }
    for (const LineSplitter::Line& line : m_splitter->finish()) {
        // A number that has lost its last digits still reads as a number, whereas JSON shows whether it is complete.
        if (!m_trustsEnd && line && !trimmed(*line).empty() && formatOfLine(*line) == nullptr) {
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
    m_splitter.emplace();
    m_lineNumber = 0;
    m_detector.setNoisy(false);
    // Only a header with expected names is carried over to the next stream.
    if (!m_current.expected || linesDescribeThemselves()) {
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
    }
    ++m_lineNumber;
    return true;
}

void LiveTextReader::parse(const LineSplitter::Line& line)
{
    try {
        parseInto(*m_current.parser, m_sink, line, ++m_lineNumber);
    } catch (const InputError& error) { // A second header lacks the columns that are being read.
        if (!onLink()) {
            throw;
        }
        m_current = {createRefusingParser(error.what(), {})};
        m_sink.badRow(m_lineNumber, error.what());
    }
}

void LiveTextReader::detect(More more)
{
    if (Detection found = m_detector.detect(m_sink, more); found.parser) {
        m_current = std::move(found);
        for (const std::optional<std::string>& line : m_detector.take()) {
            parse(line);
        }
    } else if (more == More::No) {
        refuseHeldLines(found.cause);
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
