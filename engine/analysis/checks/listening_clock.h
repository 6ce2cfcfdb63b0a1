#pragma once

#include "engine/core/clock.h"

#include <algorithm>

namespace tidemark {

/// Real time, less the time in which Tidemark could not hear its live stations: it was stopped or held up, or a source
/// was paused. Its times have no meaning as dates.
class ListeningClock {
public:
    /// Call it for each batch, and several times a second in between. A longer break means that Tidemark stood still.
    void advance(Instant now, bool paused)
    {
        constexpr Duration longestUsualBreak = std::chrono::milliseconds(300);
        const Duration passed = now - m_now.value_or(now);
        if (const Duration away = paused ? passed : passed - longestUsualBreak; away > Duration::zero()) {
            m_lastStop = this->now();
            m_away += away;
        }
        m_now = now;
    }

    Time now() const { return Time(m_now.value_or(Instant()).time_since_epoch() - m_away); }

    /// The time of an update that arrived then. One that has waited through a stop counts as heard when that began.
    Time heardAt(Instant arrival) const { return std::max(m_lastStop, Time(arrival.time_since_epoch() - m_away)); }

private:
    std::optional<Instant> m_now;
    Duration m_away{};
    Time m_lastStop = Time::min();
};

} // namespace tidemark
