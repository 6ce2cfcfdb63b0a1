#pragma once

#include <string_view>

namespace tidemark {

/// Whether the cell is a number with a known unit, whatever column it is in. Most letters do not count as units here.
bool isMeasuredCell(std::string_view cell);

} // namespace tidemark
