#pragma once

#include "engine/core/clock.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tidemark::test {

/// A clock that stands still until the test moves it. It starts at the real time.
class ManualClock final : public Clock {
public:
    Instant now() const override;
    Time utcNow() const override;
    void waitUntil(WakeSignal& signal, Instant deadline) const override;

    /// Moves both times on, and wakes all threads that wait on this clock.
    void advance(Duration length);
    /// Blocks until a thread waits for exactly this deadline.
    void awaitWaiter(Instant deadline) const;
    /// Runs this when the calling thread next reads the clock. It must not use the clock.
    void onNextRead(std::function<void()> action);

private:
    struct Waiter {
        WakeSignal* signal = nullptr;
        Instant deadline;
    };

    const Instant m_start = WallClock::now();
    const Time m_utcStart = std::chrono::system_clock::now();
    mutable std::mutex m_mutex;
    mutable std::condition_variable m_waiterCame;
    mutable std::vector<Waiter> m_waiters;
    Duration m_elapsed{};
    std::thread::id m_watchedReader;
    mutable std::function<void()> m_onRead;
};

} // namespace tidemark::test
