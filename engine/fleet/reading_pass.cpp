#include "engine/fleet/reading_pass.h"

#include <array>
#include <limits>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/fleet/reading_pass.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tidemark::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

template <class Number>
PassFigures<Number> vectorPass(const Number* readings, std::size_t size, Number* room)
{
    constexpr std::size_t group = passLanes<Number>;
    const simd::CappedTag<Number, group> tag;
    const std::size_t lanes = simd::Lanes(tag);
    const auto zero = simd::Zero(tag);
    auto low = simd::Set(tag, std::numeric_limits<Number>::infinity());
    auto high = simd::Neg(low);
    alignas(64) std::array<Number, group> sums{};
    const auto copyGroup = [&](std::size_t first, const auto& termOf) HWY_ATTR {
        auto groupLow = simd::Set(tag, std::numeric_limits<Number>::infinity());
        auto groupHigh = groupLow;
        for (std::size_t lane = 0; lane < group; lane += lanes) {
            const auto next = simd::Add(simd::LoadU(tag, readings + first + lane), zero); // -0 + 0 is 0.
            simd::StoreU(next, tag, room + first + lane);
            groupLow = lane == 0 ? next : simd::Min(groupLow, next);
            groupHigh = lane == 0 ? next : simd::Max(groupHigh, next);
            simd::Store(simd::Add(simd::Load(tag, &sums[lane]), termOf(next, lane)), tag, &sums[lane]);
        }
        low = simd::Min(low, groupLow);
        high = simd::Max(high, groupHigh);
    };
    for (std::size_t first = 0; first + group <= size; first += group) {
        // A feed is larger than the caches, and the processor's own prefetching stops at each page.
        constexpr std::size_t ahead = 32 * group;
        __builtin_prefetch(readings + first + ahead);
        __builtin_prefetch(room + first + ahead, 1);
        copyGroup(first, [](auto next, std::size_t /*lane*/) HWY_ATTR { return next; });
    }
    // The last group overlaps the one before it. A reading that is taken twice adds 0 times itself, which is NaN if it
    // has stopped being finite.
    const auto firstNew = simd::Set(tag, static_cast<Number>(group - size % group));
    copyGroup(size - group, [&](auto next, std::size_t lane) HWY_ATTR {
        return simd::IfThenElse(simd::Lt(simd::Iota(tag, static_cast<Number>(lane)), firstNew), simd::Mul(next, zero),
                                next);
    });
    for (std::size_t half = group / 2; half > 0; half /= 2) {
        for (std::size_t lane = 0; lane < half; ++lane) {
            sums[lane] += sums[lane + half];
        }
    }
    return {simd::GetLane(simd::MinOfLanes(tag, low)), simd::GetLane(simd::MaxOfLanes(tag, high)), sums[0]};
}

PassFigures<float> passOverFloats(const float* readings, std::size_t size, float* room)
{
    return vectorPass(readings, size, room);
}

PassFigures<double> passOverDoubles(const double* readings, std::size_t size, double* room)
{
    return vectorPass(readings, size, room);
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(passOverFloats);
HWY_EXPORT(passOverDoubles);

PassFigures<float> copyWithFigures(std::span<const float> readings, float* room)
{
    return HWY_DYNAMIC_DISPATCH(passOverFloats)(readings.data(), readings.size(), room);
}

PassFigures<double> copyWithFigures(std::span<const double> readings, double* room)
{
    return HWY_DYNAMIC_DISPATCH(passOverDoubles)(readings.data(), readings.size(), room);
}

} // namespace tidemark
#endif
