#include "engine/formats/row_troubles.h"

#include "engine/core/text.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void RowTroubles::note(const std::string& message)
{
    if (std::exchange(m_lastNote, message) != message) {
        m_sink.note(message);
    }
}

void RowTroubles::add(std::string_view variable, std::size_t line, std::string_view cause)
{
    const auto same =
        std::ranges::find_if(m_troubles, [&](const Trouble& each) { return each.line == line && each.cause == cause; });
    if (same != m_troubles.end()) {
        same->variable.clear();
    } else {
        m_troubles.push_back({std::string(variable), line, std::string(cause)});
    }
}

void RowTroubles::drop(std::size_t line)
{
    std::erase_if(m_troubles, [line](const Trouble& each) { return each.line == line; });
}

void RowTroubles::report()
{
    for (const auto& [variable, line, cause] : std::exchange(m_troubles, {})) {
        m_sink.badRow(line, variable.empty() ? cause : "for " + inQuotes(variable) + ", " + cause);
    }
}

} // namespace tidemark
