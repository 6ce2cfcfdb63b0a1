#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tidemark {

/// A sum of readings without rounding. A narrow reading counts as its widened value.
class FixedPointSum {
public:
    /// Digit i is in units of 2^(32 i - 1074). It may be negative, or hold carries for the next.
    using Digits = std::array<std::int64_t, 68>;

    /// Adds the readings, or subtracts them. It is quickest if they are in order.
    template <class ValueKey>
    void add(std::span<const ValueKey> values, bool subtract);
    template <class ValueKey>
    void addCopies(ValueKey value, std::uint32_t copies, bool subtract);

    const Digits& digits() const { return m_digits; }

private:
    void addAll(std::span<const double> numbers, bool subtract);
    void addTerm(__uint128_t significand, std::uint64_t signAndExponent, bool subtract);

    Digits m_digits{};
    std::uint32_t m_termsSinceCarry = 0;
};

} // namespace tidemark
