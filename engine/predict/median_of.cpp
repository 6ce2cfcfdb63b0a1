#include "median_of.h"

#include "reading_scans.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

namespace tidemark {
namespace {

/// Integers in the order of the floats. Applied twice, it gives the bits back.
std::int32_t flipped(std::int32_t bits)
{
    return bits < 0 ? bits ^ std::numeric_limits<std::int32_t>::max() : bits;
}

std::int32_t keyOf(float value)
{
    return flipped(std::bit_cast<std::int32_t>(value));
}

float valueOfKey(std::int32_t key)
{
    return std::bit_cast<float>(flipped(key));
}

} // namespace

// Counting has no branches and is vectorised, so a handful of passes beats std::nth_element several times over. Each
// pass tries a limit, until one has exactly n / 2 readings up to it. The first limits are interpolated, which suits
// smooth data; the later ones halve the floats that are left, which ends within 32 passes whatever the data.
float medianOf(std::span<const float> readings, float low, float high)
{
    constexpr int interpolatedPasses = 8;
    const auto rank = static_cast<std::uint32_t>(readings.size() / 2);
    std::uint32_t below = 0;
    auto upToHigh = static_cast<std::uint32_t>(readings.size());
    for (int pass = 0; low < high; ++pass) {
        const double share = std::clamp(static_cast<double>(rank - below) / (upToHigh - below), 0.05, 0.95);
        const std::int32_t key = pass < interpolatedPasses
                                     ? keyOf(static_cast<float>(low + share * (static_cast<double>(high) - low)))
                                     : std::midpoint(keyOf(low), keyOf(high));
        const float limit = std::min(valueOfKey(key), std::nextafter(high, low));
        const std::uint32_t count = countUpTo(readings, limit);
        if (count == rank) {
            return leastAbove(readings, limit);
        }
        if (count > rank) {
            high = limit;
            upToHigh = count;
        } else {
            low = std::nextafter(limit, high);
            below = count;
        }
    }
    return low + 0.0F; // Stepping through the keys can land on -0.
}

} // namespace tidemark
