#pragma once

#include <string>
#include <string_view>

namespace tidemark {

/// The symbol of a unit that Tidemark knows, such as "°C" for "degree_Celsius"; empty for any other text. Case, spaces
/// and underscores in the spelling are ignored. It may be called from any thread.
std::string symbolOfUnit(std::string_view spelling);

} // namespace tidemark
