#pragma once

#include <optional>
#include <string_view>

namespace tidemark {

// The end of "b12,3.5" still reads as a line, so a stream that may start in the middle of one has to judge its first.

/// How many commas, semicolons, tabs and bars the text has.
std::size_t separatorsIn(std::string_view text);

/// False for what shows that it is whole, or cannot pass for a row: JSON, frames, and text without a number.
bool mayBeEndOfRow(std::string_view line);

/// Whether output of this size may have stopped in the middle of a line. A writer that buffers its output, as C's stdio
/// and netcat do, passes it on in whole blocks until it finishes.
constexpr bool isWholeBlocks(std::size_t bytes)
{
    return bytes % 4096 == 0;
}

/// A line that a stream has ended in. The next stream may start with its rest.
class CutLine {
public:
    /// `usualSeparators` is how many the whole line above it has, if there is one.
    CutLine(std::string_view start, std::optional<std::size_t> usualSeparators);

    /// True if the two together have the usual number of cells, or if `line` has not and starts with a number.
    bool mayContinueWith(std::string_view line) const;

private:
    std::size_t m_separators;
    std::size_t m_usualSeparators;
};

} // namespace tidemark
