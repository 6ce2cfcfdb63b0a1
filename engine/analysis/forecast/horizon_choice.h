#pragma once

#include "engine/core/time.h"

#include <cstdint>

namespace tidemark {

/// Chooses a round horizon that spans a few reports of a station.
class HorizonChoice {
public:
    /// Call it for each update until it returns one. `stations` is how many there have been at least.
    std::optional<Duration> next(Time clock, std::uint64_t stations)
    {
        using namespace std::chrono_literals;
        m_firstClock = m_updates++ == 0 ? clock : m_firstClock;
        m_stations = std::max(m_stations, stations);
        if (m_updates < 4 * m_stations + 4 || clock == m_firstClock) {
            return std::nullopt;
        }
        const double gap = toSeconds(elapsed(m_firstClock, clock)) * static_cast<double>(m_stations) /
                           static_cast<double>(m_updates - m_stations);
        for (const Duration round : std::initializer_list<Duration>{1s, 10s, 1min, 10min, 1h, 6h, 12h, 24h, 7 * 24h}) {
            if (toSeconds(round) >= 2 * gap) {
                return round;
            }
        }
        return 180 * 24h;
    }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_firstClock, m_updates, m_stations);
    }

private:
    Time m_firstClock;
    std::uint64_t m_updates = 0;
    std::uint64_t m_stations = 0;
};

} // namespace tidemark
