#pragma once

// How numbers are added to a sum without rounding. In a predictor for the GPU, these are device functions by default.

namespace tidemark_prelude {

/// Room for any sum of 2^31 doubles. Digit i is in units of 2^(32 i - 1074). It stands for 32 bits and is stored in 64
/// with a sign, so that carries can wait.
inline constexpr unsigned sumDigits = 68;

/// The number (high * 2^64 + low) * 2^(position - 1074), with a sign.
struct alignas(16) Term {
    unsigned long long low;
    unsigned high;
    unsigned short position;
    bool negative;
};

/// For the bits of a finite double.
inline Term termOfBits(unsigned long long bits)
{
    constexpr unsigned long long leadingBit = 1ULL << 52;
    const auto exponent = static_cast<unsigned>(bits >> 52 & 0x7ff);
    return {(bits & (leadingBit - 1)) | (exponent > 0 ? leadingBit : 0), 0,
            static_cast<unsigned short>(exponent > 0 ? exponent - 1 : 0), bits >> 63 != 0};
}

/// Adds to a sum that has add(digit, amount). Terms of similar size are first gathered in registers.
template <class Sum>
class TermAdder {
public:
    explicit TermAdder(Sum& sum) : m_sum(sum) {}

    void add(Term term)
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

    /// Call it after the last term.
    void flush()
    {
        for (unsigned i = 0; i < gathered; ++i) {
            if (m_digits[i] != 0) {
                m_sum.add(m_first + i, m_digits[i]);
                m_digits[i] = 0;
            }
        }
    }

protected:
    Sum& sum() { return m_sum; }

private:
    static constexpr unsigned gathered = 4;

    Sum& m_sum;
    unsigned m_first = 0;
    long long m_digits[gathered] = {};
};

} // namespace tidemark_prelude
