#include "engine/fleet/median_of.h"

#include "engine/fleet/reading_scans.h"
#include "engine/index/entry_key.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace tidemark {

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
        const float guess = pass < interpolatedPasses
                                ? static_cast<float>(low + share * (static_cast<double>(high) - low))
                                : valueOf(std::midpoint(makeKey(low, 0), makeKey(high, 0)));
        const float limit = std::min(guess, std::nextafter(high, low));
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
    return low + 0.0F; // The search can end on -0.
}

} // namespace tidemark
