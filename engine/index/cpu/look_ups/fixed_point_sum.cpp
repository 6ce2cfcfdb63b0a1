#include "engine/index/cpu/look_ups/fixed_point_sum.h"

#include "engine/index/entry_key.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr int fractionBits = 52;
constexpr std::uint64_t exponentMask = 0x7ff;
constexpr std::int64_t digitMask = 0xffff'ffff;
/// So many significands add up within 64 bits.
constexpr std::size_t significandsAtOnce = 256;
constexpr std::uint32_t termsPerCarry = 1024;

template <class ValueKey>
auto readingOfValueKey(ValueKey value)
{
    return valueOf(keyOf<std::conditional_t<sizeof(ValueKey) == sizeof(double), WideKey, EntryKey>>(value, 0));
}

std::uint64_t significandOf(std::uint64_t bits)
{
    constexpr std::uint64_t leadingBit = std::uint64_t{1} << fractionBits;
    return (bits & (leadingBit - 1)) | ((bits >> fractionBits & exponentMask) != 0 ? leadingBit : 0);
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
        const auto bits = std::bit_cast<std::uint64_t>(widened(readingOfValueKey(value)));
        addTerm(__uint128_t{significandOf(bits)} * copies, bits >> fractionBits, subtract);
    }
}

/// Neighbours with the same sign and exponent make one term.
void FixedPointSum::addAll(std::span<const double> numbers, bool subtract)
{
    std::uint64_t signAndExponent = 0;
    std::uint64_t significands = 0;
    for (const double number : numbers) {
        const auto bits = std::bit_cast<std::uint64_t>(number);
        if (bits >> fractionBits != signAndExponent) {
            addTerm(significands, signAndExponent, subtract);
            signAndExponent = bits >> fractionBits;
            significands = 0;
        }
        significands += significandOf(bits);
    }
    addTerm(significands, signAndExponent, subtract);
}

void FixedPointSum::addTerm(__uint128_t significand, std::uint64_t signAndExponent, bool subtract)
{
    const std::uint64_t position = std::max<std::uint64_t>(signAndExponent & exponentMask, 1) - 1;
    const bool negative = (signAndExponent > exponentMask) != subtract;
    significand <<= position % 32;
    for (std::size_t at = position / 32; significand != 0; significand >>= 32, ++at) {
        const std::int64_t digit = static_cast<std::uint32_t>(significand);
        m_digits[at] += negative ? -digit : digit;
    }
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
