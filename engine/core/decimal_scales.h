#pragma once

#include <array>
#include <cstddef>

namespace tidemark::widening {

/// Adding this and taking it away again rounds a number below 2^51 to a whole one, without a call.
inline constexpr double roundingShift = 0x1.8p52;

/// The readings that are widened by arithmetic. Their products with the powers of ten below are exact.
inline constexpr int leastExponent = -13;
inline constexpr int greatestExponent = 23;

/// For each binary exponent from the least on, the greatest power of ten P for which 1 / P is no less than the
/// distance between two floats. So multiples of 1 / P are all different floats.
inline constexpr auto coarseScales = [] {
    std::array<double, greatestExponent - leastExponent + 1> scales{};
    double perSpacing = 1;
    double scale = 1;
    for (std::size_t i = scales.size(); i-- > 0; perSpacing *= 2) {
        scale *= scale * 10 < perSpacing ? 10 : 1;
        scales[i] = scale;
    }
    return scales;
}();

} // namespace tidemark::widening
