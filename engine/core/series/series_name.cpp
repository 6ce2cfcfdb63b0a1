#include "engine/core/series/series_name.h"

#include "engine/core/terminal_text.h"
#include "engine/core/text.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr char beforeVariable = '\xfe';
constexpr char beforeGroup = '\xfd';

} // namespace

SeriesName SeriesName::unpack(std::string_view packed)
{
    SeriesName name{withoutGroup(packed)};
    if (name.station.size() < packed.size()) {
        name.group = packed.substr(name.station.size() + 1);
    }
    if (const std::size_t mark = name.station.find(beforeVariable); mark != std::string_view::npos) {
        name.variable = name.station.substr(mark + 1);
        name.station = name.station.substr(0, mark);
    }
    return name;
}

bool SeriesName::isPacked(std::string_view text)
{
    return std::ranges::any_of(text, [](char byte) { return byte == beforeVariable || byte == beforeGroup; });
}

void SeriesName::appendPackedTo(std::string& text) const
{
    text += station;
    if (!variable.empty()) {
        (text += beforeVariable) += variable;
    }
    if (group) {
        (text += beforeGroup) += *group;
    }
}

std::string SeriesName::packed() const
{
    std::string text;
    appendPackedTo(text);
    return text;
}

std::string SeriesName::quoted() const
{
    return inQuotes(station) + (variable.empty() ? "" : " (" + escapeControls(variable) + ')');
}

std::string_view withoutGroup(std::string_view packed)
{
    return packed.substr(0, packed.find(beforeGroup));
}

} // namespace tidemark
