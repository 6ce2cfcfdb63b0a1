#pragma once

// A reading at a limit is judged as it was written: as the shortest decimal text that gives its float. So 16.2 less
// 15.7 is 0.5, although the floats differ by 0.50000095. A limit counts as the shortest text of its double, which is
// the text that was typed if that has up to 15 digits.

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace tidemark {

/// Returns the number that a reading is below, equal to or above just as its text is to the limit. The limit must be
/// within the range of a float.
double thresholdFor(double limit);

/// A whole multiple of a reading.
struct ReadingTerm {
    std::int64_t times = 1;
    float reading = 0;
};

/// Like sumExceeds(), but always in exact decimal arithmetic, which is slow. All numbers must be finite.
bool decimalSumExceeds(std::initializer_list<ReadingTerm> terms, double limit, std::int64_t times);

/// Whether the sum of the terms, without its sign, is above `times` times the limit.
inline bool sumExceeds(std::initializer_list<ReadingTerm> terms, double limit, std::int64_t times = 1)
{
    using Limits = std::numeric_limits<decltype(ReadingTerm::reading)>;
    double sum = 0;
    double magnitude = 0;
    for (const ReadingTerm& term : terms) {
        const auto factor = static_cast<double>(term.times);
        sum += factor * term.reading;
        magnitude += std::abs(factor) * (std::abs(static_cast<double>(term.reading)) + Limits::min());
    }
    const double excess = std::abs(sum) - static_cast<double>(times) * limit;
    // This is twice as much as the texts can differ from the readings, which leaves room for the rounding above.
    const double error = magnitude * Limits::epsilon();
    return std::abs(excess) <= error && std::isfinite(excess) ? decimalSumExceeds(terms, limit, times) : excess > 0;
}

/// Whether `high` is above `low` by more than the limit, which must not be negative.
inline bool isAboveBy(float high, float low, double limit)
{
    return high > low && (limit == 0 || sumExceeds({{1, high}, {-1, low}}, limit));
}

} // namespace tidemark
