#include "engine/fleet/median_of.h"

#include "engine/fleet/reading_scans.h"
#include "engine/index/entry_key.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace tidemark {
namespace {

/// The number that has as many others between it and `low` as between it and `high`.
template <class Number>
Number halfwayByCount(Number low, Number high)
{
    using Key = KeyOf<Number>;
    const Key halfway = std::midpoint(valueKeyOf(makeKey(low, 0)), valueKeyOf(makeKey(high, 0)));
    return valueOf(halfway << valueShiftOf<Key>);
}

// Counting has no branches and is vectorised, so a handful of passes beats std::nth_element several times over. Each
// pass tries a limit, until one has exactly n / 2 readings up to it. The first limits are interpolated, which suits
// smooth data; the later ones halve the numbers that are left, which takes at most a pass for each bit.
template <class Number>
Number searchMedian(std::span<const Number> readings, Number low, Number high)
{
    constexpr int interpolatedPasses = 8;
    const auto rank = static_cast<std::uint32_t>(readings.size() / 2);
    std::uint32_t below = 0;
    auto upToHigh = static_cast<std::uint32_t>(readings.size());
    for (int pass = 0; low < high; ++pass) {
        const double share = std::clamp(static_cast<double>(rank - below) / (upToHigh - below), 0.05, 0.95);
        const Number guess = pass < interpolatedPasses
                                 ? static_cast<Number>(low + share * (static_cast<double>(high) - low))
                                 : halfwayByCount(low, high);
        const Number limit = std::min(guess, std::nextafter(high, low));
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
    return low + Number{0}; // The search can end on -0.
}

} // namespace

double medianOf(Readings readings, double low, double high)
{
    if (low == high) {
        return low + 0.0;
    }
    return readings.isWide() ? searchMedian(readings.as<double>(), low, high)
                             : widened(searchMedian(readings.as<float>(), narrowed(low), narrowed(high)));
}

double medianOf(Readings readings)
{
    return readings.visit([](auto all) {
        const auto [low, high] = std::ranges::minmax(all);
        return widened(searchMedian(all, low, high));
    });
}

} // namespace tidemark
