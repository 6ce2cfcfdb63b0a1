#pragma once

#include <string>
#include <string_view>

namespace tidemark {

// The end of "b12,3.5" still reads as a line, so a stream that may start in the middle of one has to judge its first.

/// How many commas, semicolons and tabs the text has.
std::size_t separatorsIn(std::string_view text);

/// False for what shows that it is whole, or cannot pass for a row: JSON, frames, and text without a number.
bool mayBeEndOfRow(std::string_view line);

/// Whether `firstLine` may be the rest of the unfinished line at the end of `before`: the two together have as many
/// cells as the line above them.
bool mayContinue(std::string_view before, std::string_view firstLine);

} // namespace tidemark
