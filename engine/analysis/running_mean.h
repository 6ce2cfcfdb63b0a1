#pragma once

#include <algorithm>
#include <cstdint>

namespace tidemark {

/// Returns the weight of the n-th value (counted from 1) in a mean over about the last `lookback` values. Early on the
/// mean covers only the later half of the values, so a wild start is soon forgotten.
inline double weightOf(std::uint64_t n, double lookback)
{
    return 1 / std::min(static_cast<double>(n + 1) / 2, lookback);
}

/// Like weightOf(), for a mean that covers all values until there are `lookback` of them.
inline double evenWeightOf(std::uint64_t n, std::uint64_t lookback)
{
    return n >= lookback ? 1 / static_cast<double>(lookback) : 1 / static_cast<double>(n);
}

inline void updateMean(double& mean, double value, double weight)
{
    mean += weight * (value - mean);
}

/// Keeps sums and differences finite, so that one absurd reading cannot turn a mean into NaN for good.
inline double bounded(double number)
{
    constexpr double largest = 1e100;
    return std::clamp(number, -largest, largest);
}

} // namespace tidemark
