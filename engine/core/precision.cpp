#include "engine/core/precision.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tidemark {
namespace {

[[gnu::noinline]] double widenedThroughText(float reading)
{
    std::array<char, 32> text{};
    const char* const end = fmt::format_to(text.data(), FMT_COMPILE("{}"), reading);
    double wide = 0;
    fast_float::from_chars(text.data(), end, wide);
    return wide;
}

/// Rounds to a whole number without a call. The number must be below 2^51.
double roundedToWhole(double number)
{
    constexpr double shift = 0x1.8p52;
    return number + shift - shift;
}

/// The readings that are widened by arithmetic. Their products with the powers of ten below are exact.
constexpr int leastExponent = -13;
constexpr int greatestExponent = 23;

/// For each binary exponent from the least on, the greatest power of ten at which no two whole numbers, scaled back,
/// are the same float32.
constexpr auto coarseScales = [] {
    std::array<double, greatestExponent - leastExponent + 1> scales{};
    double perSpacing = 1;
    double scale = 1;
    for (std::size_t i = scales.size(); i-- > 0; perSpacing *= 2) {
        scale *= scale * 10 < perSpacing ? 10 : 1;
        scales[i] = scale;
    }
    return scales;
}();

} // namespace

double widened(float reading)
{
    const int exponent = static_cast<int>(std::bit_cast<std::uint32_t>(reading) >> 23 & 0xff) - 127;
    if (exponent < leastExponent || exponent > greatestExponent) [[unlikely]] {
        return reading == 0 || !std::isfinite(reading) ? reading : widenedThroughText(reading);
    }
    // At most one text of the coarse scale gives this float. If none does, the nearest with one more digit is its text.
    const double scale = coarseScales[exponent - leastExponent];
    const double coarse = roundedToWhole(reading * scale) / scale;
    return static_cast<float>(coarse) == reading ? coarse : roundedToWhole(reading * scale * 10) / (scale * 10);
}

void widen(std::span<const float> readings, std::span<double> wide)
{
    std::ranges::transform(readings, wide.begin(), [](float reading) { return widened(reading); });
}

float narrowed(double reading)
{
    const auto nearest = static_cast<float>(reading);
    // Reading a float's text as a double can land exactly between that float and its neighbour.
    constexpr std::uint64_t droppedBits = (std::uint64_t{1} << 29) - 1;
    if ((std::bit_cast<std::uint64_t>(reading) & droppedBits) == droppedBits / 2 + 1) [[unlikely]] {
        const auto other = static_cast<float>(reading + (reading - nearest));
        return widened(other) == reading && widened(nearest) != reading ? other : nearest;
    }
    return nearest;
}

double roundedToFloat(double number)
{
    const auto nearest = static_cast<float>(number);
    return std::isfinite(nearest) ? widened(nearest) : number;
}

double roundedToDouble(double number)
{
    std::array<char, 32> text{};
    const char* const end = fmt::format_to(text.data(), "{:.15g}", number);
    double rounded = number;
    return fast_float::from_chars(text.data(), end, rounded).ec == std::errc() && std::isfinite(rounded) ? rounded
                                                                                                         : number;
}

bool fitsFloat(double reading)
{
    return widened(narrowed(reading)) == reading || std::isnan(reading);
}

} // namespace tidemark
