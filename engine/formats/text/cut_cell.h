#pragma once

#include <span>
#include <string_view>

namespace tidemark {

/// Whether the cell that a file ends with, without a line ending, is only the start of what was written. `above` has
/// the same column's cells in the lines before it.
///
/// Many whole files lack the last line ending, so the cell must be shorter than all the others in a way that a whole
/// one hardly is.
bool isCutCell(std::string_view cell, std::span<const std::string_view> above);

} // namespace tidemark
