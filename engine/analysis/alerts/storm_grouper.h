#pragma once

#include "engine/core/alert.h"

namespace tidemark {

/// Passes on the first few alerts of a cause, and groups the rest of the same period into one alert.
class StormGrouper {
public:
    static constexpr std::uint64_t ungroupedPerPeriod = 5;
    static constexpr std::size_t largestGroup = 10'000;

    /// Appends the alert to `out` unless it is held back. If its cause has no period yet, one of this length begins.
    void add(Alert alert, Time now, Duration length, std::vector<Alert>& out);
    /// Appends the groups whose periods have ended by this time.
    void advance(Time now, std::vector<Alert>& out)
    {
        if (now >= m_nextEnd) {
            endPeriods(now, out);
        }
    }
    /// Appends all groups that are held back.
    void flush(std::vector<Alert>& out) { endPeriods(Time::max(), out); }
    /// The same, but their periods go on. So which alerts come singly depends only on the clock that is passed in.
    void releaseHeld(std::vector<Alert>& out);
    /// If the group that is held back has just this alert's cases, empties it and returns true.
    bool dropHeld(const Alert& alert);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_periods, m_nextEnd);
    }

private:
    struct Period {
        Time ends;
        std::uint64_t ungrouped = 0;
        /// Its cases are the alerts that are held back.
        Alert group;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(ends, ungrouped, group);
        }
    };

    void endPeriods(Time now, std::vector<Alert>& out);

    std::vector<Period> m_periods;
    Time m_nextEnd = Time::max();
};

} // namespace tidemark
