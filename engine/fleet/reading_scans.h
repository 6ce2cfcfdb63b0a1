#pragma once

#include <cstdint>
#include <span>

// Single passes over finite readings, with the widest vectors that this processor has.

namespace tidemark {

std::uint32_t countUpTo(std::span<const float> readings, float limit);
std::uint32_t countUpTo(std::span<const double> readings, double limit);
/// Returns infinity if no reading is above the limit.
float leastAbove(std::span<const float> readings, float limit);
double leastAbove(std::span<const double> readings, double limit);

} // namespace tidemark
