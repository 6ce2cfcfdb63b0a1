#include "engine/formats/wire/message_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/wire/sender_headers.h"

#include <algorithm>

namespace tidemark {
namespace {

bool isBlank(const LineSplitter::Line& line)
{
    return trimmed(*line).empty();
}

} // namespace

MessageReader::MessageReader(const std::string& inputName, const ColumnChoice& choice, RowSink& sink)
    : m_sink(choice, Medium::Messages, sink), m_detector(inputName, choice, Medium::Messages),
      m_frames(inputName, sink), m_bare(createBareParser({{}, inputName, choice, m_sink, Medium::Messages})),
      m_headers(std::make_unique<SenderHeaders>()),
      m_headerless(createRefusingParser("too many senders have a header to remember this one's; send it again", {}))
{
}

MessageReader::~MessageReader() = default;

void MessageReader::read(std::string_view message, std::string_view sender, std::string_view host)
{
    if (const Format* const format = formatOfSignature(message);
        format != nullptr && format->content == Format::Content::Frames) {
        m_frames.feed(message);
        m_frames.finish();
        describe(*m_frames.layout());
        return;
    }
    if (message.ends_with('\0')) { // C programs often send a string with its terminator.
        message.remove_suffix(1);
    }
    if (message.size() > maxLineBytes || isBinary(message)) {
        m_sink.badRow(1, message.size() > maxLineBytes ? "the message is longer than the limit of 16 MiB"
                                                       : "the message is neither text nor binary frames");
        return;
    }
    LineSplitter splitter;
    const std::span<const LineSplitter::Line> lines = splitter.feed(std::string(message) + '\n');
    const auto first = std::ranges::find_if_not(lines, isBlank);
    if (first == lines.end()) {
        return;
    }
    if (!startsJsonMessage(**first)) {
        readTable({first, lines.end()}, sender, host);
    } else if (const auto next = std::ranges::find_if_not(first + 1, lines.end(), isBlank);
               next != lines.end() && !trimmed(**first).ends_with('}') && !(*next)->starts_with('{')) {
        std::string object; // One object is spread over several lines.
        std::ranges::for_each(lines, [&](const LineSplitter::Line& line) { object.append(*line).push_back(' '); });
        readJson(object, 1);
    } else {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            readJson(*lines[i], i + 1);
        }
    }
}

/// The previous line's parser is tried first, since opening a parser costs more than parsing.
void MessageReader::readJson(std::string_view line, std::size_t number)
{
    std::string cause;
    try {
        if (m_json) {
            m_json->parse(line, number);
            describe(m_json->layout());
            return;
        }
    } catch (const BadRow& bad) {
        cause = bad.what();
    }
    if (trimmed(line).empty()) {
        return;
    }
    try {
        std::unique_ptr<LineParser> parser =
            openJsonLinesParser({{&line, 1}, m_detector.inputName(), m_detector.choice(), m_sink, Medium::Messages});
        // A field that was chosen only because it is the message's sole field, such as a battery's voltage, must not
        // join the readings.
        if (parser &&
            (!m_json || !m_detector.choice().values.empty() || parser->layout().values == m_json->layout().values ||
             hasExpectedName(parser->layout().values, {}))) {
            parser->parse(line, number);
            m_json = std::move(parser);
            describe(m_json->layout());
            return;
        }
    } catch (const BadRow& bad) {
        cause = bad.what();
    } catch (const ColumnError& error) {
        cause = error.what();
        if (!m_json) {
            describe({{}, error.columns(), {}, {}, {}});
        }
    } catch (const InputError& error) {
        cause = error.what();
    }
    m_sink.badRow(number, cause.empty() ? inQuotes(line) + " is not a whole JSON object" : cause);
}

LineParser& MessageReader::parserFor(std::string_view line, std::string_view sender, std::string_view host) const
{
    if (LineParser* const own = m_headers->find(sender)) {
        return *own;
    }
    if (m_headers->hasSentOne(sender)) {
        return *m_headerless;
    }
    LineParser* const shared = host.empty() ? nullptr : m_headers->find(host);
    if (shared == nullptr) {
        return !host.empty() && m_headers->hasSentOne(host) ? *m_headerless : *m_bare;
    }
    const bool fits = std::ranges::count(line, ',') + 1 == std::ssize(shared->layout().columns) || !isBareLine(line);
    return fits ? *shared : *m_bare;
}

void MessageReader::readTable(std::span<const LineSplitter::Line> lines, std::string_view sender, std::string_view host)
{
    const std::string_view first = *lines.front();
    const auto hasTable = [&] {
        const LineParser* const parser = &parserFor(first, sender, host);
        return parser != m_bare.get() && parser != m_headerless.get();
    };
    const bool needsTable = choosesByNumber(m_detector.choice()) && !hasTable();
    try {
        if (const std::shared_ptr<LineParser> table = needsTable || mayBeHeader(first) ? openTable(lines) : nullptr;
            table && (needsTable || !table->layout().numbered)) {
            if (!host.empty()) {
                m_headers->keep(host, table);
            }
            m_headers->keep(sender, table);
        }
        LineParser& parser = parserFor(first, sender, host);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            parseInto(parser, m_sink, lines[i], i + 1);
        }
        parser.finish();
        describe(parser.layout());
    } catch (const InputError& error) {
        m_sink.badRow(1, error.what());
    }
}

std::unique_ptr<LineParser> MessageReader::openTable(std::span<const LineSplitter::Line> lines)
{
    m_detector.take();
    for (const auto* line = lines.data(); line != lines.data() + lines.size() && !m_detector.full(); ++line) {
        m_detector.add(*line);
    }
    try {
        return m_detector.detect(m_sink, FormatDetector::More::No).parser;
    } catch (const ColumnError& error) {
        // Text that is not meant as a table is no error here.
        if (!hasExpectedName(error.columns(), m_detector.choice()) &&
            std::ranges::none_of(lines, [](const LineSplitter::Line& line) { return isBareLine(*line); })) {
            return nullptr;
        }
        describe({{}, error.columns(), {}, {}, {}});
        throw;
    } catch (const NotData&) {
        return nullptr;
    }
}

void MessageReader::describe(const Layout& layout)
{
    if (m_layout != layout) {
        m_layout = layout;
    }
}

} // namespace tidemark
