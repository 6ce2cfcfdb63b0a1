#include "engine/fleet/reading_pass.h"

#include <hwy/cache_control.h>

#include <algorithm>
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

template <Writes How, class Number>
PassFigures<Number> vectorPass(const Number* readings, std::size_t size, Number* room)
{
    constexpr std::size_t group = passLanes<Number>;
    const simd::CappedTag<Number, group> tag;
    const std::size_t lanes = simd::Lanes(tag);
    const auto zero = simd::Zero(tag);
    auto low = simd::Set(tag, std::numeric_limits<Number>::infinity());
    auto high = simd::Neg(low);
    alignas(64) std::array<Number, group> sums{};
    const auto take = [&](const Number* from, std::size_t lane) HWY_ATTR {
        const auto next = simd::Add(simd::LoadU(tag, from + lane), zero); // -0 + 0 is 0.
        simd::Store(simd::Add(simd::Load(tag, &sums[lane]), next), tag, &sums[lane]);
        return next;
    };
    const std::size_t whole = size - size % group;
    for (std::size_t first = 0; first < whole; first += group) {
        // Rings and feeds are larger than the caches, and the processor's own prefetching stops at each page.
        constexpr std::size_t ahead = 32 * group;
        __builtin_prefetch(readings + first + ahead);
        if constexpr (How == Writes::Cached) {
            __builtin_prefetch(room + first + ahead, 1);
        }
        for (std::size_t lane = 0; lane < group; lane += lanes) {
            const auto next = take(readings + first, lane);
            How == Writes::Cached ? simd::StoreU(next, tag, room + first + lane)
                                  : simd::Stream(next, tag, room + first + lane);
            low = simd::Min(low, next);
            high = simd::Max(high, next);
        }
    }
    if (whole < size) {
        alignas(64) std::array<Number, group> rest{};
        std::copy(readings + whole, readings + size, rest.begin());
        const auto left = simd::Set(tag, static_cast<Number>(size - whole));
        for (std::size_t lane = 0; lane < group; lane += lanes) {
            const auto next = take(rest.data(), lane);
            How == Writes::Cached ? simd::Store(next, tag, &rest[lane]) : simd::Stream(next, tag, room + whole + lane);
            const auto isReading = simd::Lt(simd::Iota(tag, static_cast<Number>(lane)), left);
            low = simd::Min(low, simd::IfThenElse(isReading, next, low));
            high = simd::Max(high, simd::IfThenElse(isReading, next, high));
        }
        std::copy_n(rest.begin(), How == Writes::Cached ? size - whole : 0, room + whole);
    }
    for (std::size_t half = group / 2; half > 0; half /= 2) {
        for (std::size_t lane = 0; lane < half; ++lane) {
            sums[lane] += sums[lane + half];
        }
    }
    return {simd::GetLane(simd::MinOfLanes(tag, low)), simd::GetLane(simd::MaxOfLanes(tag, high)), sums[0]};
}

PassFigures<float> passOverFloats(const float* readings, std::size_t size, float* room, Writes writes)
{
    return writes == Writes::Cached ? vectorPass<Writes::Cached>(readings, size, room)
                                    : vectorPass<Writes::Streamed>(readings, size, room);
}

PassFigures<double> passOverDoubles(const double* readings, std::size_t size, double* room, Writes writes)
{
    return writes == Writes::Cached ? vectorPass<Writes::Cached>(readings, size, room)
                                    : vectorPass<Writes::Streamed>(readings, size, room);
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(passOverFloats);
HWY_EXPORT(passOverDoubles);

PassFigures<float> copyWithFigures(std::span<const float> readings, float* room, Writes writes)
{
    return HWY_DYNAMIC_DISPATCH(passOverFloats)(readings.data(), readings.size(), room, writes);
}

PassFigures<double> copyWithFigures(std::span<const double> readings, double* room, Writes writes)
{
    return HWY_DYNAMIC_DISPATCH(passOverDoubles)(readings.data(), readings.size(), room, writes);
}

void finishStreaming()
{
    hwy::FlushStream();
}

} // namespace tidemark
#endif
