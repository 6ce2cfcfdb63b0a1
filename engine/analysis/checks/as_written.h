#pragma once

// A reading at a limit is judged as it was written: as its shortest decimal text. So 16.1 less 15.6 is 0.5, although
// the doubles differ by 0.5000000000000018. A limit counts as its shortest text too, which is the text that was typed
// if that has up to 15 digits.

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace tidemark {

/// A whole multiple of a reading.
struct ReadingTerm {
    std::int64_t times = 1;
    double reading = 0;
};

/// Like sumExceeds(), but always in exact decimal arithmetic, which is slow.
bool decimalSumExceeds(std::initializer_list<ReadingTerm> terms, double limit, std::int64_t times);

/// Whether the sum of the terms, without its sign, is above `times` times the limit.
inline bool sumExceeds(std::initializer_list<ReadingTerm> terms, double limit, std::int64_t times = 1)
{
    using Limits = std::numeric_limits<double>;
    const double allowed = static_cast<double>(times) * limit;
    double sum = 0;
    double magnitude = std::abs(allowed);
    for (const ReadingTerm& term : terms) {
        const auto factor = static_cast<double>(term.times);
        sum += factor * term.reading;
        magnitude += std::abs(factor) * (std::abs(term.reading) + Limits::min());
    }
    const double excess = std::abs(sum) - allowed;
    // This covers how far the texts can lie from the numbers, and the rounding of a few terms above.
    const double error = 8 * magnitude * Limits::epsilon();
    return std::abs(excess) > error ? excess > 0 : decimalSumExceeds(terms, limit, times);
}

/// Whether `high` is above `low` by more than the limit, which must not be negative.
inline bool isAboveBy(double high, double low, double limit)
{
    return high > low && (limit == 0 || sumExceeds({{1, high}, {-1, low}}, limit));
}

} // namespace tidemark
