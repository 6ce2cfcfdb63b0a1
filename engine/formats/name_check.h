#pragma once

#include <cstddef>
#include <string_view>

namespace tidemark {

inline constexpr std::size_t maxNameBytes = 256;

/// Throws BadRow for a name that is empty, too long or not UTF-8.
void checkStationName(std::string_view name);

} // namespace tidemark
