#include "engine/index/cpu/look_ups/fixed_point_sum.h"

#include "engine/index/entry_key.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using tidemark_prelude::Term;
using tidemark_prelude::termOfBits;

constexpr std::int64_t digitMask = 0xffff'ffff;
/// So many significands add up within 64 bits.
constexpr std::size_t significandsAtOnce = 256;
constexpr std::uint32_t termsPerCarry = 1024;

template <class ValueKey>
auto readingOfValueKey(ValueKey value)
{
    return valueOf(keyOf<std::conditional_t<sizeof(ValueKey) == sizeof(double), WideKey, EntryKey>>(value, 0));
}

} // namespace

template <class ValueKey>
void FixedPointSum::add(std::span<const ValueKey> values, bool subtract)
{
    std::array<double, significandsAtOnce> wide; // NOLINT(cppcoreguidelines-pro-type-member-init): a scratch space.
    for (std::size_t done = 0; done < values.size(); done += wide.size()) {
        const auto part = values.subspan(done, std::min(wide.size(), values.size() - done));
        const std::span<double> numbers = std::span(wide).first(part.size());
        const auto reading = [](ValueKey value) { return readingOfValueKey(value); };
        if constexpr (sizeof(ValueKey) == sizeof(double)) {
            std::ranges::transform(part, wide.begin(), reading);
        } else {
            std::array<float, significandsAtOnce> narrow; // NOLINT(cppcoreguidelines-pro-type-member-init)
            std::ranges::transform(part, narrow.begin(), reading);
            widen(std::span(narrow).first(part.size()), numbers);
        }
        addAll(numbers, subtract);
    }
}

template <class ValueKey>
void FixedPointSum::addCopies(ValueKey value, std::uint32_t copies, bool subtract)
{
    if (copies > 0) {
        Term term = termOfBits(std::bit_cast<std::uint64_t>(widened(readingOfValueKey(value))));
        const __uint128_t product = __uint128_t{term.low} * copies;
        term.low = static_cast<std::uint64_t>(product);
        term.high = static_cast<std::uint32_t>(product >> 64);
        addTerm(term, subtract);
    }
}

/// Neighbours with the same sign and exponent make one term.
void FixedPointSum::addAll(std::span<const double> numbers, bool subtract)
{
    Term run{};
    for (const double number : numbers) {
        const Term term = termOfBits(std::bit_cast<std::uint64_t>(number));
        if (term.position == run.position && term.negative == run.negative) {
            run.low += term.low;
        } else {
            addTerm(std::exchange(run, term), subtract);
        }
    }
    addTerm(run, subtract);
}

void FixedPointSum::addTerm(Term term, bool subtract)
{
    term.negative = term.negative != subtract;
    Adder adder(*this);
    adder.add(term);
    adder.flush();
    if (++m_termsSinceCarry == termsPerCarry) {
        m_termsSinceCarry = 0;
        for (std::size_t at = 0; at + 1 < m_digits.size(); ++at) {
            m_digits[at + 1] += m_digits[at] >> 32;
            m_digits[at] &= digitMask;
        }
    }
}

template void FixedPointSum::add(std::span<const std::uint32_t>, bool);
template void FixedPointSum::add(std::span<const std::uint64_t>, bool);
template void FixedPointSum::addCopies(std::uint32_t, std::uint32_t, bool);
template void FixedPointSum::addCopies(std::uint64_t, std::uint32_t, bool);

} // namespace tidemark
