#pragma once

#include "engine/core/clock.h"

#include <algorithm>
#include <cstddef>

namespace tidemark {

/// Limits the time that a recurring task takes from its thread. From the length of the task's last run it tells when
/// the next may start, and how much work fits into a run.
class TimeBudget {
public:
    struct Limits {
        /// The share of the thread's time that the task may take.
        double share = 1;
        /// Bounds on the time from the start of one run to the start of the next.
        Duration shortestPeriod{};
        Duration longestPeriod = Duration::max();
    };

    TimeBudget() = default;
    explicit TimeBudget(const Limits& limits) : m_limits(limits) {}

    bool isDue(Instant now) const { return now >= m_nextRun; }

    /// Notes a run that did `items` units of work.
    void spent(Instant start, Instant end, std::size_t items = 1)
    {
        const auto period = std::chrono::round<Duration>((end - start) / m_limits.share);
        m_nextRun = start + std::clamp(period, m_limits.shortestPeriod, m_limits.longestPeriod);
        m_itemsPerSecond = static_cast<double>(items) / toSeconds(std::max<Duration>(end - start, Duration(1)));
    }

    /// How many units of work fit into this time, at the pace of the last run. It is 0 before the first.
    std::size_t itemsIn(Duration time) const { return static_cast<std::size_t>(m_itemsPerSecond * toSeconds(time)); }

    /// Returns whether the task was run.
    bool runIfDue(const Clock& clock, const auto& task)
    {
        const Instant start = clock.now();
        if (!isDue(start)) {
            return false;
        }
        task();
        spent(start, clock.now());
        return true;
    }

private:
    Limits m_limits;
    Instant m_nextRun;
    double m_itemsPerSecond = 0;
};

} // namespace tidemark
