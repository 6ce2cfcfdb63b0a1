#pragma once

#include "engine/core/clock.h"

#include <memory>
#include <optional>
#include <vector>

namespace tidemark {

/// Real time, less the time in which Tidemark could not hear its live stations: it stood still, or a source was paused
/// or had no room for more. Its times have no meaning as dates. It is cheap to copy.
class ListeningClock {
public:
    /// Call it for each batch, and several times a second in between. A longer pause means that Tidemark stood still.
    /// `deaf` is how long a source could not hear since the last call. More than has passed counts as all of it.
    void advance(Instant now, Duration deaf);

    Time now() const { return timeAt(m_now.value_or(Instant()), m_latest.lostByEnd); }

    /// The time of an update that arrived then, however long it has waited since.
    Time heardAt(Instant arrival) const
    {
        return arrival >= m_latest.end ? timeAt(arrival, m_latest.lostByEnd) : heardAtBeforeLatestEnd(arrival);
    }

private:
    /// A stretch of real time, some or all of which was lost to listening. The lost part is taken to come first.
    struct Break {
        Instant start = Instant::min();
        Instant end = Instant::min();
        /// These two count all breaks so far.
        Duration lostByStart{};
        Duration lostByEnd{};
    };

    static Time timeAt(Instant instant, Duration lost) { return Time(instant.time_since_epoch() - lost); }
    Time heardAtBeforeLatestEnd(Instant arrival) const;
    void keepLatest();

    std::optional<Instant> m_now;
    Break m_latest;
    /// In order. An update of a backlog may have arrived before any of them.
    std::shared_ptr<const std::vector<Break>> m_earlier = std::make_shared<const std::vector<Break>>();
};

} // namespace tidemark
