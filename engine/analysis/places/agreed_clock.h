#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

namespace tidemark {

/// The latest time that two stations have reached. Unlike the data's clock, one fast station does not carry it off.
class AgreedClock {
public:
    Time now() const { return m_now; }

    void add(StationId id, Time time)
    {
        // A station that reports so often with no other in between is taken to be alone.
        constexpr std::uint32_t reportsOfALoneStation = 8;
        if (time < m_now) {
            return;
        }
        m_run = id == m_lastStation ? std::min(m_run + 1, reportsOfALoneStation) : 0;
        if (m_run == 0 || m_run == reportsOfALoneStation) {
            m_now = std::max(m_now, std::min(time, m_lastTime));
        }
        m_lastStation = id;
        m_lastTime = time;
    }

    void renumber(const auto& newIds) { m_lastStation = newIds.of(m_lastStation); }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_now, m_lastStation, m_lastTime, m_run);
    }

private:
    Time m_now = Time::min();
    StationId m_lastStation = noStation;
    Time m_lastTime = Time::min();
    std::uint32_t m_run = 0;
};

/// Like toSeconds(elapsed()), but without a division, for loops over neighbours.
inline double secondsBetween(Time from, Time to)
{
    return static_cast<double>(elapsed(from, to).count()) * 1e-9;
}

} // namespace tidemark
