#pragma once

#include "engine/index/prelude/sum_terms.h"

#include <array>
#include <cstdint>
#include <span>

namespace tidemark {

/// A sum of readings without rounding, which may be kept up for ever. A narrow reading counts as its widened value.
class FixedPointSum {
public:
    using Digits = std::array<std::int64_t, tidemark_prelude::sumDigits>;

    /// Adds the readings, or subtracts them. It is quickest if they are in order.
    template <class ValueKey>
    void add(std::span<const ValueKey> values, bool subtract);
    template <class ValueKey>
    void addCopies(ValueKey value, std::uint32_t copies, bool subtract);

    const Digits& digits() const { return m_digits; }

private:
    using Adder = tidemark_prelude::TermAdder<FixedPointSum>;
    friend Adder;

    void add(unsigned digit, std::int64_t amount) { m_digits[digit] += amount; }
    void addAll(std::span<const double> numbers, bool subtract);
    void addTerm(tidemark_prelude::Term term, bool subtract);

    Digits m_digits{};
    std::uint32_t m_termsSinceCarry = 0;
};

} // namespace tidemark
