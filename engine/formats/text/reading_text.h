#pragma once

#include "engine/core/readings.h"
#include "engine/core/text.h"

#include <string_view>
#include <vector>

namespace tidemark {

/// The nearest float64, or NaN for an empty cell and the usual words for "missing". Throws BadRow for other text.
double parseReading(std::string_view text);
/// Appends the readings of a comma-separated list.
void parseReadings(std::string_view list, ReadingBuffer& readings);

} // namespace tidemark
