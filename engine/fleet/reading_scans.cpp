#include "engine/fleet/reading_scans.h"

#include <algorithm>
#include <limits>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/fleet/reading_scans.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tidemark::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

// The last vector overlaps the one before it, so only an update shorter than a vector is taken one by one.

template <class Number>
std::uint32_t vectorCountUpTo(const Number* readings, std::size_t size, Number limit)
{
    const simd::ScalableTag<Number> tag;
    const std::size_t lanes = simd::Lanes(tag);
    if (size < lanes) {
        return static_cast<std::uint32_t>(
            std::count_if(readings, readings + size, [limit](Number reading) { return reading <= limit; }));
    }
    const auto limits = simd::Set(tag, limit);
    std::size_t count = 0;
    std::size_t done = 0;
    for (; done + lanes <= size; done += lanes) {
        count += simd::CountTrue(tag, simd::Le(simd::LoadU(tag, readings + done), limits));
    }
    const auto last = simd::Le(simd::LoadU(tag, readings + size - lanes), limits);
    count += simd::CountTrue(tag, simd::AndNot(simd::FirstN(tag, done + lanes - size), last));
    return static_cast<std::uint32_t>(count);
}

template <class Number>
Number vectorLeastAbove(const Number* readings, std::size_t size, Number limit)
{
    constexpr Number none = std::numeric_limits<Number>::infinity();
    const simd::ScalableTag<Number> tag;
    const std::size_t lanes = simd::Lanes(tag);
    if (size < lanes) {
        Number least = none;
        for (const Number reading : std::span(readings, size)) {
            least = reading > limit ? std::min(least, reading) : least;
        }
        return least;
    }
    const auto limits = simd::Set(tag, limit);
    auto least = simd::Set(tag, none);
    for (std::size_t done = 0; done < size; done += lanes) {
        const auto next = simd::LoadU(tag, readings + std::min(done, size - lanes));
        least = simd::Min(least, simd::IfThenElse(simd::Gt(next, limits), next, simd::Set(tag, none)));
    }
    return simd::GetLane(simd::MinOfLanes(tag, least));
}

// Highway dispatches only to functions that are not templates.

std::uint32_t narrowCountUpTo(const float* readings, std::size_t size, float limit)
{
    return vectorCountUpTo(readings, size, limit);
}

float narrowLeastAbove(const float* readings, std::size_t size, float limit)
{
    return vectorLeastAbove(readings, size, limit);
}

std::uint32_t wideCountUpTo(const double* readings, std::size_t size, double limit)
{
    return vectorCountUpTo(readings, size, limit);
}

double wideLeastAbove(const double* readings, std::size_t size, double limit)
{
    return vectorLeastAbove(readings, size, limit);
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(narrowCountUpTo);
HWY_EXPORT(narrowLeastAbove);
HWY_EXPORT(wideCountUpTo);
HWY_EXPORT(wideLeastAbove);

std::uint32_t countUpTo(std::span<const float> readings, float limit)
{
    return HWY_DYNAMIC_DISPATCH(narrowCountUpTo)(readings.data(), readings.size(), limit);
}

float leastAbove(std::span<const float> readings, float limit)
{
    return HWY_DYNAMIC_DISPATCH(narrowLeastAbove)(readings.data(), readings.size(), limit);
}

std::uint32_t countUpTo(std::span<const double> readings, double limit)
{
    return HWY_DYNAMIC_DISPATCH(wideCountUpTo)(readings.data(), readings.size(), limit);
}

double leastAbove(std::span<const double> readings, double limit)
{
    return HWY_DYNAMIC_DISPATCH(wideLeastAbove)(readings.data(), readings.size(), limit);
}

} // namespace tidemark
#endif
