#include "engine/analysis/checks/as_written.h"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

namespace tidemark {
namespace {

/// The number digits * 10^exponent.
struct Decimal {
    std::int64_t digits = 0;
    int exponent = 0;
};

Decimal shortestDecimalOf(double number)
{
    // The text is like "-1.62e+01" or "5e-01".
    std::array<char, 32> buffer = {};
    const char* const end =
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, std::chars_format::scientific).ptr;
    const std::string_view text(buffer.data(), end);
    const std::size_t mark = text.find('e');
    Decimal decimal;
    std::from_chars(text.data() + mark + (text[mark + 1] == '+' ? 2 : 1), end, decimal.exponent);
    ++decimal.exponent;
    for (const char c : text.substr(0, mark)) {
        if (c != '-' && c != '.') {
            decimal.digits = 10 * decimal.digits + (c - '0');
            --decimal.exponent;
        }
    }
    decimal.digits *= number < 0 ? -1 : 1;
    return decimal;
}

/// An exact sum of whole multiples of decimals.
class DecimalSum {
public:
    void add(std::int64_t times, Decimal decimal)
    {
        for (; m_exponent > decimal.exponent; --m_exponent) {
            m_digits *= 10;
        }
        Integer term = decimal.digits;
        for (; decimal.exponent > m_exponent; --decimal.exponent) {
            term *= 10;
        }
        m_digits += term * times;
    }

    void dropSign() { m_digits *= sign(); }
    int sign() const { return m_digits.sign(); }

private:
    using Integer =
        boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

    Integer m_digits;
    int m_exponent = 0;
};

} // namespace

[[gnu::noinline]] bool decimalSumExceeds(std::initializer_list<ReadingTerm> terms, double limit, std::int64_t times)
{
    if (std::isinf(limit) ||
        !std::ranges::all_of(terms, [](const ReadingTerm& term) { return std::isfinite(term.reading); })) {
        return false;
    }
    DecimalSum sum;
    for (const ReadingTerm& term : terms) {
        sum.add(term.times, shortestDecimalOf(term.reading));
    }
    sum.dropSign();
    sum.add(-times, shortestDecimalOf(limit));
    return sum.sign() > 0;
}

} // namespace tidemark
