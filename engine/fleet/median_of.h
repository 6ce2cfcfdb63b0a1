#pragma once

#include <span>

namespace tidemark {

/// Returns `sorted[n / 2]` without moving the readings. They must be finite, not empty, and from `low` to `high`.
float medianOf(std::span<const float> readings, float low, float high);

} // namespace tidemark
