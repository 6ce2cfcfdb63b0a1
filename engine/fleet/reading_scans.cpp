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

std::uint32_t vectorCountUpTo(const float* readings, std::size_t size, float limit)
{
    const simd::ScalableTag<float> tag;
    const std::size_t lanes = simd::Lanes(tag);
    if (size < lanes) {
        return static_cast<std::uint32_t>(
            std::count_if(readings, readings + size, [limit](float reading) { return reading <= limit; }));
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

float vectorLeastAbove(const float* readings, std::size_t size, float limit)
{
    constexpr float none = std::numeric_limits<float>::infinity();
    const simd::ScalableTag<float> tag;
    const std::size_t lanes = simd::Lanes(tag);
    if (size < lanes) {
        float least = none;
        for (const float reading : std::span(readings, size)) {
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

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(vectorCountUpTo);
HWY_EXPORT(vectorLeastAbove);

std::uint32_t countUpTo(std::span<const float> readings, float limit)
{
    return HWY_DYNAMIC_DISPATCH(vectorCountUpTo)(readings.data(), readings.size(), limit);
}

float leastAbove(std::span<const float> readings, float limit)
{
    return HWY_DYNAMIC_DISPATCH(vectorLeastAbove)(readings.data(), readings.size(), limit);
}

} // namespace tidemark
#endif
