#pragma once

#include "engine/core/text.h"

#include <string_view>
#include <vector>

namespace tidemark {

/// The nearest float32, or NaN for an empty cell and the usual words for "missing". Throws BadRow for other text.
float parseReading(std::string_view text);
/// Appends the readings of a comma-separated list.
void parseReadings(std::string_view list, std::vector<float>& readings);

} // namespace tidemark
