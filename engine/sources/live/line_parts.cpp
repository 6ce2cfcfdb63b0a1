#include "engine/sources/live/line_parts.h"

#include "engine/core/text.h"
#include "engine/formats/wire/frame.h"

#include <algorithm>

namespace tidemark {
namespace {

bool separatesCells(char character)
{
    return character == ',' || character == ';' || character == '\t';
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

bool mayContinue(std::string_view before, std::string_view firstLine)
{
    constexpr std::string_view endings = "\r\n";
    const std::size_t start = before.find_last_of(endings) + 1;
    const std::string_view unfinished = before.substr(start);
    std::string_view above = before.substr(0, before.substr(0, start).find_last_not_of(endings) + 1);
    above.remove_prefix(above.find_last_of(endings) + 1);
    return !unfinished.empty() && mayBeEndOfRow(firstLine) &&
           separatorsIn(unfinished) + separatorsIn(firstLine) == separatorsIn(above);
}

} // namespace tidemark
