#pragma once

#include "engine/index/prelude/sum_terms.h"

// Sums without rounding. Their order then does not matter, and so neither do the batch or the backend.

namespace tidemark_prelude {

/// The number must be finite.
__device__ inline Term termOf(double number)
{
    return termOfBits(static_cast<unsigned long long>(__double_as_longlong(number)));
}

/// The two places after the digits count the infinities of each sign.
struct ExactSum {
    static constexpr unsigned digits = sumDigits;
    static constexpr unsigned places = digits + 2;

    long long place[places];

    __device__ void add(unsigned at, long long amount) { place[at] += amount; }

    /// The nearest double. A tie goes to the even one.
    __device__ double rounded() const
    {
        if (place[digits] != 0 || place[digits + 1] != 0) {
            const double infinity = __longlong_as_double(0x7ffLL << 52);
            return (place[digits] != 0 ? infinity : 0) - (place[digits + 1] != 0 ? infinity : 0);
        }
        long long carry = 0;
#pragma unroll 4
        for (unsigned at = 0; at < digits; ++at) {
            carry = (carry + place[at]) >> 32;
        }
        const double size = magnitude(carry < 0);
        return carry < 0 ? -size : size;
    }

private:
    /// Three digits in a row, and whether any below them is set.
    struct Window {
        unsigned top;
        unsigned middle;
        unsigned bottom;
        bool anyBelow;
        int topAt;
    };

    __device__ double magnitude(bool negative) const
    {
        Window moving{};
        Window leading{};
        long long carry = 0;
#pragma unroll 4
        for (int at = 0; at < static_cast<int>(digits); ++at) {
            carry += negative ? -place[at] : place[at];
            moving = {static_cast<unsigned>(carry), moving.top, moving.middle, moving.anyBelow || moving.bottom != 0,
                      at};
            leading = moving.top != 0 ? moving : leading;
            carry >>= 32;
        }
        if (leading.top == 0) {
            return 0;
        }
        // The leading 64 bits, with the last set if any later one is, round as the whole number does.
        const int zeros = __clz(static_cast<int>(leading.top));
        const unsigned long long rest = static_cast<unsigned long long>(leading.bottom) << zeros;
        const unsigned long long bits = (static_cast<unsigned long long>(leading.top) << 32 | leading.middle) << zeros |
                                        rest >> 32 | (leading.anyBelow || static_cast<unsigned>(rest) != 0 ? 1 : 0);
        return ldexp(static_cast<double>(bits), 32 * (leading.topAt - 1) - zeros - 1074);
    }
};

template <class Sum>
struct Adder : TermAdder<Sum> {
    using TermAdder<Sum>::TermAdder;
    using TermAdder<Sum>::add;

    /// NaN is passed over.
    __device__ void add(double number)
    {
        if (fabs(number) <= 0x1.fffffffffffffp1023) {
            if (number != 0) {
                add(termOf(number));
            }
        } else if (number == number) {
            this->sum().add(ExactSum::digits + (number < 0 ? 1 : 0), 1);
        }
    }
};

} // namespace tidemark_prelude
