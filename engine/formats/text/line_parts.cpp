#include "engine/formats/text/line_parts.h"

#include "engine/core/text.h"
#include "engine/formats/wire/frame.h"

#include <algorithm>

namespace tidemark {
namespace {

bool separatesCells(char character)
{
    return character == ',' || character == ';' || character == '\t' || character == '|';
}

} // namespace

std::size_t separatorsIn(std::string_view text)
{
    return std::ranges::count_if(text, separatesCells);
}

bool mayBeEndOfRow(std::string_view line)
{
    std::string cells(line);
    std::ranges::replace_if(cells, separatesCells, ' ');
    return !trimmed(line).starts_with('{') && line.find(frameStart) == std::string_view::npos &&
           std::ranges::any_of(splitList(cells, ' '),
                               [](const std::string& cell) { return parseNumber(cell).has_value(); });
}

CutLine::CutLine(std::string_view start, std::optional<std::size_t> usualSeparators)
    : m_separators(separatorsIn(start)), m_usualSeparators(usualSeparators.value_or(m_separators))
{
}

bool CutLine::mayContinueWith(std::string_view line) const
{
    const std::size_t separators = separatorsIn(line);
    const std::string_view firstCell = trimmed({line.begin(), std::ranges::find_if(line, separatesCells)});
    const bool startsWithNumber = firstCell.empty() || parseNumber(firstCell);
    return mayBeEndOfRow(line) &&
           (m_separators + separators == m_usualSeparators || (separators != m_usualSeparators && startsWithNumber));
}

} // namespace tidemark
