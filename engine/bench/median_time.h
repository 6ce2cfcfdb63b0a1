#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace tidemark {

inline double medianOf(std::vector<double> values)
{
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

/// Runs `work` repeatedly, and returns the median of its durations.
template <class Work>
double medianSeconds(std::size_t times, Work work)
{
    std::vector<double> seconds(times);
    for (double& taken : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return medianOf(std::move(seconds));
}

} // namespace tidemark
