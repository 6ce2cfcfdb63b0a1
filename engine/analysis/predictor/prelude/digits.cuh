#pragma once

// widened() and narrowed() of engine/core/precision.h, for predictors. A kernel cannot go through text as the host
// does, so these calculate with pairs of doubles. A product that must be rounded by itself is written as an fma, which
// the compiler cannot merge with the sum that follows.

namespace tidemark_prelude {

/// A number of about 100 bits: the nearest double, and what remains.
struct Pair {
    double high;
    double low;
};

__device__ inline Pair timesPowerOfTen(double number, int exponent)
{
    Pair power{1, 0};
    for (int i = exponent < 0 ? -exponent : exponent; i > 0; --i) {
        const double high = fma(power.high, 10.0, 0.0);
        power = {high, fma(power.low, 10.0, fma(power.high, 10.0, -high))};
    }
    const double rough = exponent < 0 ? number / power.high : fma(number, power.high, 0.0);
    const double rest = exponent < 0 ? fma(-rough, power.low, fma(-rough, power.high, number)) / power.high
                                     : fma(number, power.low, fma(number, power.high, -rough));
    const double high = rough + rest;
    return {high, rest - (high - rough)};
}

/// A tie goes to the even one.
__device__ inline double nearestWhole(Pair number)
{
    const double whole = rint(number.high);
    const double off = number.high - whole;
    return fabs(off) == 0.5 && off * number.low > 0 ? whole + 2 * off : whole;
}

/// Tries ever more digits, until a decimal number lies nearer to the reading than to any other float.
__device__ __noinline__ inline double widenedBySearch(float reading)
{
    const double size = fabsf(reading);
    if (!(size > 0 && size < 0x1p128)) {
        return reading;
    }
    int exponent = 0;
    const bool powerOfTwo = frexp(size, &exponent) == 0.5 && exponent > -125;
    const int lastBit = (exponent > -125 ? exponent : -125) - 24;
    const double reachUp = ldexp(0.5, lastBit);
    const double reachDown = powerOfTwo ? reachUp / 2 : reachUp;
    const bool winsTies = static_cast<int>(ldexp(size, -lastBit)) % 2 == 0;
    const auto readsBack = [=](Pair decimal) {
        const double off = decimal.high - size;
        const double spare = off > 0 ? reachUp - off - decimal.low : reachDown + off + decimal.low;
        return spare > 0 || (spare == 0 && winsTies);
    };
    // The first place tried is coarser than the floats here, so at most one of its multiples reads back.
    for (int place = static_cast<int>(floor(lastBit * 0.30103)) + 1;; --place) {
        const double digits = nearestWhole(timesPowerOfTen(size, -place));
        for (int above = 0; above <= (powerOfTwo ? 1 : 0); ++above) {
            if (const Pair decimal = timesPowerOfTen(digits + above, place); readsBack(decimal)) {
                return reading < 0 ? -decimal.high : decimal.high;
            }
        }
    }
}

__device__ inline double widened(float reading)
{
    const int exponent = static_cast<int>(__float_as_uint(reading) >> 23 & 0xff) - 127;
    if (exponent < -13 || exponent > 23) {
        return reading == 0 ? reading : widenedBySearch(reading);
    }
    // Floats are closer together than numbers with this many decimals, so at most one of those gives this float. If
    // none does, the nearest with one more decimal is its text. In this range the products are exact.
    const int decimals = (23 - exponent) * 77 / 256;
    const double scale = ((decimals & 1) != 0 ? 1e1F : 1.0F) * ((decimals & 2) != 0 ? 1e2F : 1.0F) *
                         ((decimals & 4) != 0 ? 1e4F : 1.0F) * ((decimals & 8) != 0 ? 1e8F : 1.0F);
    const double coarse = rint(reading * scale) / scale;
    return static_cast<float>(coarse) == reading ? coarse : rint(reading * scale * 10) / (scale * 10);
}

__device__ inline float narrowed(double reading)
{
    // This is the only float that a cast does not bring back from its widened value.
    if (fabs(reading) == 7.038531e-26) {
        return reading < 0 ? -7.038531e-26F : 7.038531e-26F;
    }
    return static_cast<float>(reading);
}

} // namespace tidemark_prelude
