#pragma once

#include "instant.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace tidemark {

/// Wakes one thread. Ringing takes no lock while an earlier ring is still unanswered.
class Doorbell {
public:
    void ring()
    {
        if (!m_rung.exchange(true)) {
            const std::scoped_lock lock(m_mutex);
            m_wake.notify_one();
        }
    }

    /// Returns at once if it has rung since the last wait.
    void waitUntil(Instant deadline)
    {
        std::unique_lock lock(m_mutex);
        m_wake.wait_until(lock, deadline, [this] { return m_rung.exchange(false); });
    }

    void wait()
    {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [this] { return m_rung.exchange(false); });
    }

private:
    std::atomic<bool> m_rung = false;
    std::mutex m_mutex;
    std::condition_variable m_wake;
};

} // namespace tidemark
