#pragma once

#include "instant.h"
#include "timestamp.h"

#include <algorithm>

namespace tidemark {

/// Keeps a chore that the engine does for the window to half a percent of its time, however large the fleet.
class Ration {
public:
    explicit Ration(Duration shortestPause) : m_shortestPause(shortestPause) {}

    /// False if it is too soon.
    bool tryTo(const auto& chore)
    {
        const Instant start = WallClock::now();
        if (start < m_next) {
            return false;
        }
        chore();
        m_next = start + std::max<Duration>(m_shortestPause, (WallClock::now() - start) * 200);
        return true;
    }

private:
    Duration m_shortestPause;
    Instant m_next;
};

} // namespace tidemark
