#pragma once

#include "engine/core/readings.h"
#include "engine/core/text.h"

#include <string_view>
#include <vector>

namespace tidemark {

/// Whether the trimmed text is empty, or one of the words that programs write where they have no reading.
bool isWordForAGap(std::string_view text);

/// For text whose decimal mark is a point: the nearest float64, or NaN for a gap. Throws BadRow for other text.
double parseReading(std::string_view text);
/// Appends the readings of a comma-separated list.
void parseReadings(std::string_view list, ReadingBuffer& readings);

} // namespace tidemark
