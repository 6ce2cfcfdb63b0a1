#pragma once

#include "engine/core/clock.h"

#include <mutex>
#include <optional>
#include <utility>

namespace tidemark {

/// Adds up the time that one thread spends waiting, for another to read.
class WaitMeter {
public:
    explicit WaitMeter(const Clock& clock) : m_clock(clock) {}

    void begin()
    {
        const std::scoped_lock lock(m_mutex);
        m_since = m_clock.now();
    }

    void end()
    {
        const std::scoped_lock lock(m_mutex);
        countUntilNow();
        m_since.reset();
    }

    /// The time waited since the last call, with that of a wait that still lasts.
    Duration take()
    {
        const std::scoped_lock lock(m_mutex);
        countUntilNow();
        return std::exchange(m_waited, {});
    }

private:
    void countUntilNow()
    {
        if (m_since) {
            const Instant now = m_clock.now();
            m_waited += now - std::exchange(*m_since, now);
        }
    }

    const Clock& m_clock;
    std::mutex m_mutex;
    std::optional<Instant> m_since;
    Duration m_waited{};
};

} // namespace tidemark
