#pragma once

#include "engine/analysis/checks/listening_clock.h"
#include "engine/core/step.h"

#include <span>

namespace tidemark {

/// How long a live source has waited for room in its feed. It has received nothing in that time.
struct SourceWait {
    SourceId source = 0;
    Duration length{};
};

/// When and where a live update came in.
struct Arrival {
    SourceId source = 0;
    /// By the common clock.
    Time heardAt = Time::min();
    /// See LiveClocks::waitedBy().
    Duration waited{};
};

/// The listening time that all live sources share, and what each has lost of it by waiting for room. A source's waits
/// excuse the silence of its own stations only, so that a flood at one source hides no fault at another.
class LiveClocks {
public:
    /// Call it as often as ListeningClock::advance(). `waits` has every live source, with its waits since the last
    /// call.
    void advance(Instant now, bool paused, std::span<const SourceWait> waits);

    /// It stops while Tidemark stands still or a source is paused.
    const ListeningClock& common() const { return m_common; }
    /// How much of the common clock's time the source had spent waiting by then.
    Duration waitedBy(SourceId source, Instant then) const;
    Arrival arrivalAt(SourceId source, Instant then) const
    {
        return {source, m_common.heardAt(then), waitedBy(source, then)};
    }

private:
    struct OwnClock {
        SourceId source = 0;
        ListeningClock clock;
    };

    ListeningClock m_common;
    /// Only the sources that have ever waited have one.
    std::vector<OwnClock> m_own;
};

} // namespace tidemark
