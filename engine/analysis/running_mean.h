#pragma once

#include <algorithm>
#include <cstdint>

namespace tidemark {

/// The weight of the n-th value, from 1, in a mean that looks back over about `memory` values. Until it has so many,
/// it looks back over half of what it has, so a wild start is soon forgotten.
inline double weightOf(std::uint64_t n, double memory)
{
    return 1 / std::min(static_cast<double>(n + 1) / 2, memory);
}

inline void follow(double& mean, double value, double weight)
{
    mean += weight * (value - mean);
}

} // namespace tidemark
