#pragma once

#include "engine/formats/text/line_parser.h"
#include "engine/formats/text/line_splitter.h"

#include <deque>

namespace tidemark {

/// The last bytes of a text's last few whole lines. They show whether a last line without an ending is cut short.
class LineEnds {
public:
    void add(std::span<const LineSplitter::Line> lines);
    bool showCut(std::string_view lastLine, const LineParser& parser) const;

private:
    std::deque<std::string> m_ends;
};

} // namespace tidemark
