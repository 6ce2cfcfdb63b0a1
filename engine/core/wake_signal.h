#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace tidemark {

/// Wakes one waiting thread. A notification is kept until the next wait, and repeating it meanwhile takes no lock.
class WakeSignal {
public:
    void notify()
    {
        if (!m_pending.exchange(true)) {
            const std::scoped_lock lock(m_mutex);
            m_wake.notify_one();
        }
    }

    void wait()
    {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [this] { return m_pending.exchange(false); });
    }

    /// Waits in real time. Code that has a Clock calls Clock::waitUntil instead.
    void waitUntil(std::chrono::steady_clock::time_point deadline)
    {
        std::unique_lock lock(m_mutex);
        m_wake.wait_until(lock, deadline, [this] { return m_pending.exchange(false); });
    }

    /// Waits in real time without sleeping. Returns whether it was notified.
    bool pollFor(std::chrono::steady_clock::duration length)
    {
        const auto end = std::chrono::steady_clock::now() + length;
        while (!m_pending.load(std::memory_order_relaxed) && std::chrono::steady_clock::now() < end) {
        }
        return m_pending.exchange(false);
    }

private:
    std::atomic<bool> m_pending = false;
    std::mutex m_mutex;
    std::condition_variable m_wake;
};

} // namespace tidemark
