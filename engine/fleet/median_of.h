#pragma once

#include "engine/core/readings.h"

namespace tidemark {

/// Returns `sorted[n / 2]` without moving the readings. They must be finite, not empty, and from `low` to `high`.
double medianOf(Readings readings, double low, double high);
/// The same, for a caller that does not know their range.
double medianOf(Readings readings);

} // namespace tidemark
