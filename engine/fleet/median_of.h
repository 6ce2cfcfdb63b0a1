#pragma once

#include <span>

namespace tidemark {

/// `sorted[n / 2]` of finite readings that lie from `low` to `high`, without moving them. There must be some.
float medianOf(std::span<const float> readings, float low, float high);

} // namespace tidemark
