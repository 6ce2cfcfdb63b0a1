#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

#include <functional>
#include <optional>
#include <queue>
#include <vector>

namespace tidemark {

/// Finds the station with the earliest time. An entry is corrected only when it reaches the top, so it costs nothing
/// when a station's time moves on.
class StationQueue {
public:
    /// Call it when a station joins, or its time may have gone back.
    void add(StationId id, Time time)
    {
        if (id >= m_queuedAt.size()) {
            m_queuedAt.resize(id + 1, Time::max());
        }
        if (time < m_queuedAt[id]) {
            m_queuedAt[id] = time;
            m_entries.emplace(time, id);
        }
    }

    /// Removes and returns the earliest station, if `isDue` holds for its time. Equal times go by id. `timeOf` gives a
    /// station's present time, or nothing if it no longer belongs here.
    template <typename IsDue, typename TimeOf>
    std::optional<StationId> take(const IsDue& isDue, const TimeOf& timeOf)
    {
        while (!m_entries.empty() && isDue(m_entries.top().first)) {
            const auto [queuedAt, id] = m_entries.top();
            m_entries.pop();
            if (m_queuedAt[id] != queuedAt) {
                continue;
            }
            m_queuedAt[id] = Time::max();
            const std::optional<Time> time = timeOf(id);
            if (time == queuedAt) {
                return id;
            }
            if (time) {
                add(id, *time);
            }
        }
        return std::nullopt;
    }

private:
    using Entry = std::pair<Time, StationId>;

    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_entries;
    /// The time of each station's valid entry. It is never after the station's own.
    std::vector<Time> m_queuedAt;
};

} // namespace tidemark
