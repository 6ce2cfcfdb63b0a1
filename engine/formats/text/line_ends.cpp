#include "engine/formats/text/line_ends.h"

#include "engine/core/text.h"
#include "engine/formats/text/cut_cell.h"

namespace tidemark {

void LineEnds::add(std::span<const LineSplitter::Line> lines)
{
    constexpr std::size_t mostLines = 64;
    constexpr std::size_t mostBytes = 80;
    for (const LineSplitter::Line& line : lines.last(std::min(lines.size(), mostLines))) {
        const std::string_view text = line.value_or("");
        m_ends.emplace_back(text.substr(text.size() - std::min(text.size(), mostBytes)));
        if (m_ends.size() > mostLines) {
            m_ends.pop_front();
        }
    }
}

bool LineEnds::showCut(std::string_view lastLine, const LineParser& parser) const
{
    std::vector<std::string_view> above;
    above.reserve(m_ends.size());
    for (const std::string& end : m_ends) {
        above.push_back(parser.openEndOf(end));
    }
    return !trimmed(lastLine).starts_with('#') && isCutCell(parser.openEndOf(lastLine), above);
}

} // namespace tidemark
