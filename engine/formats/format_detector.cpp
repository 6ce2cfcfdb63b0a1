#include "engine/formats/format_detector.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/records/json/json_cutter.h"
#include "engine/formats/records/json/json_document_parser.h"
#include "engine/formats/records/json/json_lines_parser.h"
#include "engine/formats/records/pair_parser.h"
#include "engine/formats/signatures.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/undecoded.h"
#include "engine/formats/whole_input.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t mostHeadLines = 50;
constexpr std::size_t mostHeadBytes = std::size_t{1} << 20;
/// Archives put hundreds of comment lines above a header, so comments do not count towards a file's head.
constexpr std::size_t mostHeadComments = 1000;
/// Up to this many lines that cannot be read may be a banner, with the data still to come.
constexpr std::size_t longestBanner = 20;
/// This many good rows confirm a format, whatever its column names are.
constexpr std::size_t severalRows = 3;

/// A file that lacks a column is only skipped in a folder, but one whose column cannot be decoded must stop it.
void refuseUndecoded(const std::optional<std::string>& cause, const ColumnNames& columns, Medium medium)
{
    if (cause && medium == Medium::File) {
        throw InputError(*cause);
    }
    if (cause) {
        throw ColumnError(*cause, columns);
    }
}

} // namespace

bool startsJsonMessage(std::string_view line)
{
    return trimmed(line).starts_with('{') || startsLikeJsonList(line);
}

bool mayBeHeader(std::string_view line)
{
    return line.find_first_of("0123456789") == std::string_view::npos || !isBareLine(line);
}

/// What parsing the lines held would give.
struct FormatDetector::Trial final : RowSink {
    void row(const Row& row) override
    {
        ++rows;
        namedRows += row.named ? 1 : 0;
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

    std::size_t rows = 0;
    std::size_t namedRows = 0;
    Layout layout;
    const Format* format = nullptr;
    bool expected = false;
    /// The lines start a document whose records show only later.
    bool startsDocument = false;
};

FormatDetector::FormatDetector(std::string inputName, ColumnChoice choice, Medium medium)
    : m_inputName(std::move(inputName)), m_choice(std::move(choice)), m_medium(medium)
{
}

void FormatDetector::add(const LineSplitter::Line& line)
{
    if (m_medium == Medium::File && empty() && (!line || isBinary(*line))) {
        const char* const hint =
            line && line->find('\0') < 2 ? "; UTF-16 text needs --encoding utf-16le or utf-16be" : "";
        throw NotData(std::string(line ? notText : lineTooLong) + hint);
    }
    if (!std::exchange(m_started, true) && isWholeInput(m_medium)) {
        if (const NamedFormat* const markup = markupNamedBy(line.value_or(""))) {
            throw NotData(markup->refusal());
        }
    }
    m_lines.emplace_back(line);
    m_bytes += line ? line->size() : 0;
    const bool comment = line && (line->starts_with('#') || line->starts_with('*'));
    m_comments += comment && isWholeInput(m_medium) && m_comments < mostHeadComments ? 1 : 0;
}

FormatDetector::Lines FormatDetector::take()
{
    m_bytes = 0;
    m_comments = 0;
    return std::exchange(m_lines, {});
}

bool FormatDetector::full() const
{
    return m_lines.size() >= mostHeadLines + m_comments || m_bytes > mostHeadBytes;
}

Detection FormatDetector::detect(RowSink& sink, More more) const
{
    if (empty()) {
        return {};
    }
    if (m_medium == Medium::File) {
        return detectInFile(sink, more);
    }
    return m_medium == Medium::Messages ? detectIfConvincing(sink, more) : detectInStream(sink, more);
}

bool FormatDetector::holdsLoneBracket() const
{
    return m_lines.size() == 1 && m_lines.front() &&
           (trimmed(*m_lines.front()) == "{" || trimmed(*m_lines.front()) == "[");
}

Detection FormatDetector::detectBeforeLongLine(RowSink& sink, std::string_view start) const
{
    if (start.empty() || (empty() ? !startsLikeJson(start) && !startsLikeJsonList(start) : !holdsLoneBracket())) {
        return {};
    }
    return {createJsonDocumentParser({{}, m_inputName, m_choice, sink, m_medium}),
            &*std::ranges::find(knownFormats(), &openJsonParser, &Format::openParser)};
}

bool FormatDetector::startsNewFormat(std::string_view line) const
{
    try {
        FormatDetector alone(m_inputName, m_choice, m_medium);
        alone.add(line);
        return !isBinary(line) && alone.tryOut().expected;
    } catch (const InputError&) {
        return false;
    }
}

/// Opens the parser of the first format that accepts the lines. The last format accepts any.
Detection FormatDetector::open(RowSink& sink) const
{
    std::vector<std::string_view> head(m_lines.size());
    std::ranges::transform(m_lines, head.begin(),
                           [](const std::optional<std::string>& line) { return line ? *line : std::string_view(); });
    if (const NamedFormat* const named = choosesByNumber(m_choice) ? nullptr : sentencesNamedBy(head)) {
        throw NotData(named->refusal());
    }
    const ParserSetup setup{head, m_inputName, m_choice, sink, m_medium};
    Detection found;
    try {
        for (auto format = knownFormats().begin(); !found.parser; ++format) {
            found = {format->openParser != nullptr ? format->openParser(setup) : nullptr, &*format};
        }
    } catch (const ColumnError& error) {
        refuseUndecoded(whyUndecoded(error, m_choice), error.columns(), m_medium);
        throw;
    }
    refuseUndecoded(whyUndecoded(found.parser->layout()), found.parser->layout().columns, m_medium);
    return found;
}

FormatDetector::Trial FormatDetector::tryOut() const
{
    Trial trial;
    const Detection found = open(trial);
    trial.format = found.format;
    trial.startsDocument = found.parser->spansLines() && found.parser->layout().columns.empty();
    if (trial.startsDocument) {
        return trial;
    }
    for (const std::optional<std::string>& line : m_lines) {
        parseInto(*found.parser, trial, line, 0);
    }
    trial.layout = found.parser->layout();
    trial.expected = (found.format != nullptr && found.format->evidence == Format::Evidence::Header) ||
                     hasExpectedName(trial.layout.columns, m_choice) ||
                     (trial.layout.numbered && m_medium != Medium::File);
    return trial;
}

bool FormatDetector::isConvincing(const Trial& trial, More more) const
{
    if (trial.startsDocument) {
        return m_medium != Medium::Messages && (more == More::No || !holdsLoneBracket());
    }
    if (m_medium == Medium::Messages) {
        // A row of data may hold an expected name by chance, but then it holds numbers too.
        const bool hasNumber = std::ranges::any_of(
            trial.layout.columns, [](const std::string& name) { return parseNumber(name).has_value(); });
        return trial.expected && (!hasNumber || trial.layout.numbered || m_choice.wide);
    }
    if (trial.expected) {
        return trial.rows > 0 || more == More::No;
    }
    const bool byOneRow = m_medium != Medium::File && trial.format->evidence == Format::Evidence::OneRow;
    if (byOneRow && !m_noisy && std::ranges::any_of(m_lines, [](const std::optional<std::string>& line) {
            return line && startsWithShortNumber(*line) && isBareLine(*line);
        })) {
        return true; // The parser tells why such lines are skipped.
    }
    const bool oneIsEnough = (byOneRow && trial.namedRows > 0) || (!m_noisy && (byOneRow || more == More::No));
    return trial.rows >= (oneIsEnough ? 1 : severalRows);
}

Detection FormatDetector::detectIfConvincing(RowSink& sink, More more) const
{
    const Trial trial = tryOut();
    Detection found = isConvincing(trial, more) ? open(sink) : Detection();
    found.expected = trial.expected;
    return found;
}

/// A file that cannot be read is opened all the same, so that its parser reports the cause.
Detection FormatDetector::detectInFile(RowSink& sink, More more) const
{
    if (more == More::No) {
        return open(sink);
    }
    try {
        return detectIfConvincing(sink, more);
    } catch (const InputError&) {
        return m_lines.size() > longestBanner ? open(sink) : Detection();
    }
}

/// Whether lines whose columns cannot be chosen are more than a banner.
bool FormatDetector::looksLikeData(const ColumnError& error) const
{
    using Line = std::optional<std::string>;
    if (pairFormatOf(*m_lines.back(), m_choice) !=
        nullptr) { // A banner may have such lines, but does not repeat their labels.
        const auto labelOf = [](const Line& line) { return line->substr(0, line->find_first_of(":=")); };
        return std::cmp_greater_equal(std::ranges::count(m_lines, labelOf(m_lines.back()), labelOf), severalRows);
    }
    return hasExpectedName(error.columns(), m_choice) || std::ranges::any_of(m_lines, [](const Line& line) {
               return formatOfLine(*line) != nullptr || isBareLine(*line);
           });
}

/// An error ends a pipe once the lines can no longer be a banner or noise. It never ends a link.
Detection FormatDetector::detectInStream(RowSink& sink, More more) const
{
    const bool fatal =
        m_medium == Medium::Pipe && !m_noisy && (more == More::No || m_lines.size() > longestBanner + m_comments);
    try {
        return detectIfConvincing(sink, more);
    } catch (const ColumnError& error) {
        if (fatal) {
            throw;
        }
        if (m_medium != Medium::Link || !looksLikeData(error)) {
            return {.cause = pairFormatOf(*m_lines.back(), m_choice) != nullptr ? error.what() : ""};
        }
        const std::string advice = isBareLine(*m_lines.back()) ? " (if that is a banner, use --no-header)" : "";
        return {createRefusingParser(error.what() + advice, error.columns())};
    } catch (const InputError& error) {
        if (fatal) {
            throw;
        }
        return {.cause = error.what()};
    }
}

} // namespace tidemark
