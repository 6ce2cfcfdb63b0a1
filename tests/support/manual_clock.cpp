#include "tests/support/manual_clock.h"

#include "engine/core/wake_signal.h"

#include <algorithm>
#include <utility>

namespace tidemark::test {

Instant ManualClock::now() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_onRead && m_watchedReader == std::this_thread::get_id()) {
        std::exchange(m_onRead, nullptr)();
    }
    return m_start + m_elapsed;
}

Time ManualClock::utcNow() const
{
    return m_utcStart + (now() - m_start);
}

void ManualClock::waitUntil(WakeSignal& signal, Instant deadline) const
{
    std::unique_lock lock(m_mutex);
    if (m_start + m_elapsed >= deadline) {
        return;
    }
    m_waiters.push_back({&signal, deadline});
    m_waiterCame.notify_all();
    lock.unlock();
    signal.wait();
    lock.lock();
    m_waiters.erase(std::ranges::find(m_waiters, &signal, &Waiter::signal));
}

void ManualClock::advance(Duration length)
{
    const std::scoped_lock lock(m_mutex);
    m_elapsed += length;
    for (const Waiter& waiter : m_waiters) {
        waiter.signal->notify();
    }
}

void ManualClock::awaitWaiter(Instant deadline) const
{
    std::unique_lock lock(m_mutex);
    m_waiterCame.wait(lock, [&] { return std::ranges::count(m_waiters, deadline, &Waiter::deadline) > 0; });
}

void ManualClock::onNextRead(std::function<void()> action)
{
    const std::scoped_lock lock(m_mutex);
    m_watchedReader = std::this_thread::get_id();
    m_onRead = std::move(action);
}

} // namespace tidemark::test
