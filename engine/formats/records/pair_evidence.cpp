#include "engine/formats/records/pair_evidence.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/label_names.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/records/record.h"
#include "engine/formats/records/string_joiner.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/units/unit_hints.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

bool looksLikeHeader(std::string_view line, const ColumnChoice& choice)
{
    return std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
        const ColumnNames names = splitList(line, separator);
        return names.size() > 1 && hasExpectedName(names, choice);
    });
}

bool isNamedAsValue(std::string_view label, const ColumnChoice& choice)
{
    const auto isLabel = [label](const std::string& name) { return sameWords(label, name); };
    return std::ranges::any_of(choice.values, isLabel) || std::ranges::any_of(choice.variables, isLabel);
}

} // namespace

bool mayBePairs(std::string_view line, const PairLine& pairs, const ColumnChoice& choice)
{
    if (!pairs.mayNameStation) {
        return true;
    }
    const PairLine::Pair& pair = pairs.pairs.front();
    if (choice.noHeader || choice.station == ColumnNames{"1"}) {
        return false;
    }
    const bool hasThousands = WrittenNumber(pair.text).withPoint.has_value();
    const bool unlikeAName = line.find('=') != std::string_view::npos || line.find(": ") != std::string_view::npos;
    return choice.decimalComma || choice.wide || isNamedAsValue(pair.name, choice) ||
           (!namesStations(pair.name) && (hasThousands || unlikeAName || UnitHints(pair.name).any()));
}

PairEvidence::PairEvidence(const ParserSetup& setup, const PairFormat& format)
    : m_setup(setup), m_head(setup.head.begin(), setup.head.end())
{
    if (&format == &lineProtocol && std::ranges::any_of(m_head, StringJoiner::opensString)) {
        joinStrings();
    }
    const ColumnChoice& choice = setup.choice;
    const bool marksGiven = choice.decimalComma || choice.decimalPoint || choice.wide;
    PairLine line;
    for (const std::string_view text : m_head) {
        if (format.splitLine(trimmed(text), line) &&
            (mayBePairs(text, line, choice) || hasField(fields, line.pairs.front().name))) {
            add(line);
            m_distinct = m_distinct || (line.mayNameStation && marksGiven);
            if (line.mayNameStation && !marksGiven && !isNamedAsValue(line.pairs.front().name, choice) &&
                m_unclearLines++ == 0) {
                m_firstUnclear = trimmed(text);
            }
        } else if (!isRemarkLine(trimmed(text))) {
            m_othersAfter += m_lines > 0 ? 1 : 0;
            m_otherTexts.push_back(text);
        }
    }
}

void PairEvidence::joinStrings()
{
    m_head.clear();
    const StringJoiner::Take keep = [this](std::string_view line, std::size_t /*number*/) {
        m_head.emplace_back(m_joined.emplace_back(line));
    };
    StringJoiner joiner;
    for (const std::string_view line : m_setup.head) {
        joiner.add(line, 0, keep);
    }
    joiner.flush(keep);
}

bool PairEvidence::convinces() const
{
    if (m_lines == 0 || (m_setup.medium == Medium::File && m_otherTexts.empty())) {
        return m_lines > 0;
    }
    const auto hasComma = [](std::string_view text) { return text.find(',') != std::string_view::npos; };
    if (isUnclear()) {
        return std::ranges::none_of(m_otherTexts, hasComma);
    }
    // A link's first line may be the end of one, such as a number alone.
    const auto others = std::span(m_otherTexts)
                            .subspan(m_setup.medium == Medium::Link && m_otherTexts.size() > m_othersAfter &&
                                             parseNumber(m_otherTexts.front())
                                         ? 1
                                         : 0);
    const bool headed = std::ranges::any_of(
        others, [&](std::string_view text) { return !isBareLine(text) && looksLikeHeader(text, m_setup.choice); });
    const auto bareLines = static_cast<std::size_t>(std::ranges::count_if(others, isBareLine));
    if (headed || bareLines >= m_lines) {
        return false;
    }
    constexpr std::size_t mostOthersForEach = 4;
    return m_recurs ? m_othersAfter <= mostOthersForEach * m_lines : m_distinct && m_othersAfter == 0 && bareLines == 0;
}

void PairEvidence::refuseIfUnclear() const
{
    if (isUnclear()) {
        throw ColumnError(
            fmt::format("{} may be a label and a number, or a station and a reading; give --decimal-point if the comma "
                        "marks thousands, --decimal-comma if it marks decimals, or --no-header if it follows a station",
                        inQuotes(m_firstUnclear)),
            fields);
    }
}

void PairEvidence::add(const PairLine& line)
{
    constexpr std::size_t mostFields = 1000;
    ++m_lines;
    m_distinct = m_distinct || line.isDistinct || m_setup.choice.wide;
    std::string names;
    for (const PairLine::Pair& pair : line.pairs) {
        names.append(pair.name) += '\n';
        m_distinct = m_distinct || sameQuantity(pair.name, "value") || isNamedAsValue(pair.name, m_setup.choice);
        for (ColumnNames* const list : {&fields, pair.isNumber ? &numbers : &fields}) {
            if (list->size() < mostFields && !hasField(*list, pair.name)) {
                list->emplace_back(pair.name);
            }
        }
    }
    m_recurs = !m_shapes.insert(names).second || m_recurs;
}

} // namespace tidemark
