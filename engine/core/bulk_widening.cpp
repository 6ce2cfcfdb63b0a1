#include "engine/core/decimal_scales.h"
#include "engine/core/precision.h"

#include <cmath>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/core/bulk_widening.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tidemark::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

/// The arithmetic of widened(), on a vector at a time. Readings outside its range are left to widened() itself.
void vectorWiden(const float* readings, std::size_t size, double* wide)
{
    using namespace widening;
    const simd::ScalableTag<double> tag;
    const simd::Rebind<float, decltype(tag)> narrowTag;
    const simd::RebindToSigned<decltype(tag)> bitsTag;
    const std::size_t lanes = simd::Lanes(tag);
    const auto least = simd::Set(tag, std::ldexp(1.0, leastExponent));
    const auto beyond = simd::Set(tag, std::ldexp(2.0, greatestExponent));
    const auto shift = simd::Set(tag, roundingShift);
    std::size_t done = 0;
    for (; done + lanes <= size; done += lanes) {
        const auto exact = simd::PromoteTo(tag, simd::LoadU(narrowTag, readings + done));
        const auto inRange = simd::And(simd::Ge(simd::Abs(exact), least), simd::Lt(simd::Abs(exact), beyond));
        const auto bits = simd::BitCast(bitsTag, simd::IfThenElse(inRange, simd::Abs(exact), least));
        const auto place = simd::ShiftRight<52>(simd::Sub(bits, simd::BitCast(bitsTag, least)));
        const auto scale = simd::GatherIndex(tag, coarseScales.data(), place);
        const auto finer = simd::Mul(scale, simd::Set(tag, 10.0));
        const auto coarse = simd::Div(simd::Sub(simd::Add(simd::Mul(exact, scale), shift), shift), scale);
        const auto fine = simd::Div(simd::Sub(simd::Add(simd::Mul(exact, finer), shift), shift), finer);
        const auto readsBack = simd::Eq(simd::PromoteTo(tag, simd::DemoteTo(narrowTag, coarse)), exact);
        simd::StoreU(simd::IfThenElse(inRange, simd::IfThenElse(readsBack, coarse, fine), exact), tag, wide + done);
        if (!simd::AllTrue(tag, simd::Or(inRange, simd::Eq(exact, simd::Zero(tag))))) {
            for (std::size_t i = done; i < done + lanes; ++i) {
                wide[i] = widened(readings[i]);
            }
        }
    }
    for (; done < size; ++done) {
        wide[done] = widened(readings[done]);
    }
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(vectorWiden);

void widen(std::span<const float> readings, std::span<double> wide)
{
    HWY_DYNAMIC_DISPATCH(vectorWiden)(readings.data(), readings.size(), wide.data());
}

} // namespace tidemark
#endif
