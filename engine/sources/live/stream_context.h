#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// What a new reader must be shown of a stream of text, in order to go on with it from here.
class StreamContext {
public:
    /// Call it after the reader has had the bytes, with the layout that it then has.
    void add(std::string_view bytes, const Layout* layout);
    void endStream() { m_line.clear(); }

    /// Whole lines that have been read: the first, and those among which the layout last changed.
    std::string lines() const { return m_first + m_atChange; }
    const std::string& unfinishedLine() const { return m_line; }

private:
    std::string m_first;
    std::string m_atChange;
    std::optional<Layout> m_layout;
    std::string m_line;
};

} // namespace tidemark
