#pragma once

// Sums without rounding. Their order then does not matter, and so neither do the batch or the backend.

namespace tidemark_prelude {

/// The number (high * 2^64 + low) * 2^(position - 1074), with a sign.
struct alignas(16) Term {
    unsigned long long low;
    unsigned high;
    unsigned short position;
    bool negative;
};

/// The number must be finite.
__device__ inline Term termOf(double number)
{
    constexpr unsigned long long leadingBit = 1ULL << 52;
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(number));
    const auto exponent = static_cast<unsigned>(bits >> 52 & 0x7ff);
    return {(bits & (leadingBit - 1)) | (exponent > 0 ? leadingBit : 0), 0,
            static_cast<unsigned short>(exponent > 0 ? exponent - 1 : 0), bits >> 63 != 0};
}

/// A fixed-point number with room for any sum of 2^31 doubles. Each digit stands for 32 bits and is stored in 64, so
/// that carries can wait until the end. The two places after the digits count the infinities of each sign.
struct ExactSum {
    static constexpr unsigned digits = 68;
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

/// Adds to a sum that has ExactSum's add(). Terms of similar size are first gathered in registers.
template <class Sum>
class Adder {
public:
    __device__ explicit Adder(Sum& sum) : m_sum(sum) {}

    __device__ void add(Term term)
    {
        if (const unsigned first = term.position / 32U; first != m_first) {
            flush();
            m_first = first;
        }
        const unsigned shift = term.position % 32U;
        const unsigned long long lower = term.low << shift;
        const unsigned long long upper =
            static_cast<unsigned long long>(term.high) << shift | term.low >> 1 >> (63 - shift);
        const unsigned long long parts[] = {lower & 0xffffffff, lower >> 32, upper & 0xffffffff, upper >> 32};
        for (unsigned i = 0; i < gathered; ++i) {
            m_digits[i] += term.negative ? -static_cast<long long>(parts[i]) : static_cast<long long>(parts[i]);
        }
    }

    /// NaN is passed over.
    __device__ void add(double number)
    {
        if (fabs(number) <= 0x1.fffffffffffffp1023) {
            if (number != 0) {
                add(termOf(number));
            }
        } else if (number == number) {
            m_sum.add(ExactSum::digits + (number < 0 ? 1 : 0), 1);
        }
    }

    /// Call it after the last term.
    __device__ void flush()
    {
        for (unsigned i = 0; i < gathered; ++i) {
            if (m_digits[i] != 0) {
                m_sum.add(m_first + i, m_digits[i]);
                m_digits[i] = 0;
            }
        }
    }

private:
    static constexpr unsigned gathered = 4;

    Sum& m_sum;
    unsigned m_first = 0;
    long long m_digits[gathered] = {};
};

} // namespace tidemark_prelude
