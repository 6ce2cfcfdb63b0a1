#include "engine/sources/live/stream_context.h"

#include "engine/formats/text/line_splitter.h"

namespace tidemark {

void StreamContext::add(std::string_view bytes, const Layout* layout)
{
    constexpr std::size_t mostFirstBytes = std::size_t{64} << 10;
    const std::size_t whole = bytes.find_last_of("\r\n") + 1;
    if (whole > 0) {
        const bool hasChanged = m_layout && layout != nullptr && *layout != *m_layout;
        if (!m_layout && m_first.size() < mostFirstBytes) {
            const std::size_t cut = bytes.find_first_of("\r\n", mostFirstBytes);
            m_first.append(m_line).append(bytes.substr(0, cut == std::string_view::npos ? whole : cut + 1));
        } else if (hasChanged) {
            m_atChange.assign(m_line).append(bytes.substr(0, whole));
        }
        if (layout != nullptr && (!m_layout || hasChanged)) {
            m_layout = *layout;
        }
        m_line.clear();
    }
    if (m_line.size() <= maxLineBytes) { // A longer one is refused, however long it is.
        m_line += bytes.substr(whole);
    }
}

} // namespace tidemark
