#include "engine/formats/wire/message_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/records/json/json_cutter.h"
#include "engine/formats/records/mix_watch.h"
#include "engine/formats/records/string_joiner.h"
#include "engine/formats/signatures.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/wire/sender_headers.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

bool isBlank(const LineSplitter::Line& line)
{
    return trimmed(*line).empty();
}

} // namespace

MessageReader::MessageReader(const std::string& inputName, const ColumnChoice& choice, RowSink& sink)
    : m_codes(choice, Medium::Messages, sink), m_topic(choice, m_codes),
      m_sink(choice.variables.empty() ? static_cast<RowSink&>(m_codes) : m_topic),
      m_detector(inputName, choice, Medium::Messages),
      m_frames(inputName, choice.variables.empty() ? sink : m_sink, choice, Medium::Messages),
      m_bare(createBareParser({{}, inputName, choice, m_sink, Medium::Messages})),
      m_watch(std::make_shared<MixWatch>(Medium::Messages)), m_headers(std::make_unique<SenderHeaders>()),
      m_headerless(createRefusingParser("too many senders have a header to remember this one's; send it again", {}))
{
}

MessageReader::~MessageReader() = default;

void MessageReader::read(std::string_view message, std::string_view sender, std::string_view host)
{
    m_hasTakenHeader = false;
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
    LineSplitter splitter(m_detector.choice().encoding);
    const std::span<const LineSplitter::Line> lines = splitter.feed(std::string(message) + '\n');
    const auto first = std::ranges::find_if_not(lines, isBlank);
    if (first == lines.end()) {
        return;
    }
    if (const NamedFormat* const named = sentencesNamedBy({&**first, 1});
        named != nullptr && !choosesByNumber(m_detector.choice())) {
        m_sink.badRow(1, named->refusal());
        return;
    }
    m_watch->setSender(host.empty() ? sender : host);
    if (startsJsonMessage(**first)) {
        readJson(lines, static_cast<std::size_t>(first - lines.begin()));
    } else if (!readPairs(lines, sender, host)) {
        readTable({first, lines.end()}, sender, host);
    }
}

void MessageReader::readJson(std::span<const LineSplitter::Line> lines, std::size_t first)
{
    const std::string_view start = trimmed(*lines[first]);
    const auto next = std::ranges::find_if_not(lines.subspan(first + 1), isBlank);
    const bool spread = next != lines.end() && extentOfJson(start) == JsonExtent::Unfinished &&
                        (start.starts_with('[') || start.ends_with('[') || !(*next)->starts_with('{'));
    if (spread) {
        std::string joined;
        std::ranges::for_each(lines, [&](const LineSplitter::Line& line) { joined.append(*line).push_back(' '); });
        readRecord(m_json, openJsonParser, std::array{trimmed(joined)}, 1);
        return;
    }
    for (std::size_t i = first; i < lines.size(); ++i) {
        readRecord(m_json, openJsonParser, std::array{*lines[i]}, i + 1);
    }
}

bool MessageReader::readPairs(std::span<const LineSplitter::Line> lines, std::string_view sender, std::string_view host)
{
    const auto first =
        std::ranges::find_if_not(lines, [](const LineSplitter::Line& line) { return isRemarkLine(trimmed(*line)); });
    const PairFormat* const format = first == lines.end() ? nullptr : pairFormatOf(**first, m_detector.choice());
    if (format == nullptr || &parserFor(**first, sender, host) != m_bare.get() ||
        choosesByNumber(m_detector.choice())) {
        return false;
    }
    const StringJoiner::Take take = [this, format](std::string_view line, std::size_t number) {
        readPairLine(*format, line, number);
    };
    StringJoiner joiner;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (format == &lineProtocol) {
            joiner.add(*lines[i], i + 1, take);
        } else {
            take(*lines[i], i + 1);
        }
    }
    joiner.flush(take);
    return true;
}

void MessageReader::readPairLine(const PairFormat& format, std::string_view line, std::size_t number)
{
    if (isRemarkLine(trimmed(line))) {
        return;
    }
    const bool isProtocol = &format == &lineProtocol;
    std::unique_ptr<LineParser>& parser = isProtocol ? m_protocol : m_labelled;
    m_head.assign(m_unsureLines.begin(), m_unsureLines.end());
    m_head.push_back(line);
    readRecord(parser, isProtocol ? openLineProtocolParser : openLabelledLinesParser, m_head, number);
    constexpr std::size_t mostUnsure = 16;
    constexpr std::size_t longestUnsure = 200;
    if (parser || m_unsureLines.size() == mostUnsure) {
        m_unsureLines.clear();
    } else if (line.size() <= longestUnsure && pairFormatOf(line, m_detector.choice()) == &format) {
        m_unsureLines.emplace_back(line);
    }
}

/// Reads the last line of the head. The previous line's parser is tried first, since opening a parser costs more than
/// parsing.
void MessageReader::readRecord(std::unique_ptr<LineParser>& current, OpenParser* open,
                               std::span<const std::string_view> head, std::size_t number)
{
    const std::string_view line = head.back();
    std::string cause;
    try {
        if (current) {
            current->parse(line, number);
            describe(current->layout());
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
            open({head, m_detector.inputName(), m_detector.choice(), m_sink, Medium::Messages, m_watch});
        // A field that was chosen only because it is the message's sole field, such as a battery's voltage, must not
        // join the readings.
        if (parser &&
            (!current || !m_detector.choice().values.empty() || !m_detector.choice().variables.empty() ||
             parser->layout().values == current->layout().values || hasExpectedName(parser->layout().values, {}))) {
            parser->parse(line, number);
            current = std::move(parser);
            describe(current->layout());
            return;
        }
    } catch (const BadRow& bad) {
        cause = bad.what();
    } catch (const ColumnError& error) {
        cause = error.what();
        if (!current) {
            describe({{}, error.columns(), {}, {}, {}});
        }
    } catch (const InputError& error) {
        cause = error.what();
    }
    const char* const unknown = open == openJsonParser
                                    ? " is not a whole JSON object"
                                    : " may be a banner; if it is data, name its reading with --value";
    m_sink.badRow(number, cause.empty() ? inQuotes(line) + unknown : cause);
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
    const ColumnChoice& choice = m_detector.choice();
    const bool needsTable = (choosesByNumber(choice) || (choice.wide && choice.noHeader)) && !hasTable();
    try {
        if (const std::shared_ptr<LineParser> table = needsTable || mayBeHeader(first) ? openTable(lines) : nullptr;
            table && (needsTable || !table->layout().numbered)) {
            if (!host.empty()) {
                m_headers->keep(host, table);
            }
            m_headers->keep(sender, table);
            m_hasTakenHeader = true;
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
        if (!layout.variables.empty()) {
            std::erase_if(m_layout.variables, [this](const Variable& each) { return m_topic.replaces(each.name); });
            std::erase_if(m_layout.values, [this](const std::string& name) { return m_topic.replaces(name); });
        }
    }
}

} // namespace tidemark
