#include "engine/core/precision.h"

#include "engine/core/decimal_scales.h"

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

double roundedToWhole(double number)
{
    return number + widening::roundingShift - widening::roundingShift;
}

} // namespace

double widened(float reading)
{
    using namespace widening;
    const int exponent = static_cast<int>(std::bit_cast<std::uint32_t>(reading) >> 23 & 0xff) - 127;
    if (exponent < leastExponent || exponent > greatestExponent) [[unlikely]] {
        return reading == 0 || !std::isfinite(reading) ? reading : widenedThroughText(reading);
    }
    // At most one text of the coarse scale gives this float. If none does, the nearest with one more digit is its text.
    const double scale = coarseScales[exponent - leastExponent];
    // Both are computed, since a branch between them could not be predicted.
    const std::array<double, 2> texts = {roundedToWhole(reading * scale) / scale,
                                         roundedToWhole(reading * scale * 10) / (scale * 10)};
    return texts[static_cast<std::size_t>(static_cast<float>(texts[0]) != reading)];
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
    return std::isnormal(nearest) || nearest == number ? widened(nearest) : number;
}

double roundedToDouble(double number)
{
    std::array<char, 32> text{};
    const char* const end = fmt::format_to(text.data(), "{:.15g}", number);
    double rounded = number;
    return fast_float::from_chars(text.data(), end, rounded).ec == std::errc() && std::isfinite(rounded) ? rounded
                                                                                                         : number;
}

void narrow(std::span<const double> readings, std::span<float> room)
{
    std::ranges::transform(readings, room.begin(), [](double reading) { return narrowed(reading); });
}

bool fitsFloat(double reading)
{
    return widened(narrowed(reading)) == reading || std::isnan(reading);
}

bool fitFloats(std::span<const double> readings)
{
    if (readings.empty() || !fitsFloat(readings.front())) { // Most wide data shows itself at once.
        return readings.empty();
    }
    constexpr std::size_t atOnce = 64;
    std::array<float, atOnce> nearest{};
    std::array<double, atOnce> back{};
    for (std::size_t done = 1; done < readings.size(); done += atOnce) {
        const std::span<const double> part = readings.subspan(done, std::min(atOnce, readings.size() - done));
        narrow(part, nearest);
        widen(std::span(nearest).first(part.size()), back);
        const auto same = [](double reading, double other) { return reading == other || std::isnan(reading); };
        if (!std::equal(part.begin(), part.end(), back.begin(), same)) {
            return false;
        }
    }
    return true;
}

} // namespace tidemark
