#pragma once

#include "engine/core/clock.h"
#include "engine/core/wake_signal.h"

#include <functional>
#include <mutex>
#include <utility>

namespace tidemark {

/// Carries work from one producer thread to one consumer thread, and makes the producer wait while it is full.
///
/// The producer appends in place to a pending buffer, and the consumer swaps that for the buffer it has finished with.
/// Both buffers keep their capacity, so a steady stream allocates nothing. `Buffer` needs empty() and clear().
template <class Buffer>
class BoundedQueue {
public:
    /// How often a wait asks its `giveUp` function.
    static constexpr std::chrono::milliseconds giveUpInterval{50};

    /// `isFull` is called on the producer's thread with the queue locked. It sees the pending buffer before each push,
    /// so one push may exceed the bound.
    explicit BoundedQueue(std::function<bool(const Buffer&)> isFull, const Clock& clock = systemClock())
        : m_isFull(std::move(isFull)), m_clock(clock)
    {
    }

    // For the producer.

    /// Waits for room, then calls `append` on the pending buffer with the queue locked. Returns false without calling
    /// it if the queue is closed, the consumer is done, or `giveUp` returns true while the queue is full.
    template <class Append>
    bool push(const Append& append, const std::function<bool()>& giveUp = {})
    {
        std::unique_lock lock(m_mutex);
        if (!waitAsProducer(lock, giveUp, [this] { return m_closed || !m_isFull(m_pending); }) || m_closed ||
            m_consumerDone) {
            return false;
        }
        const bool wasEmpty = m_pending.empty();
        append(m_pending);
        lock.unlock();
        if (wasEmpty) {
            m_wakeConsumer.notify();
        }
        return true;
    }

    /// Waits until the consumer has taken everything that was pushed, or is done.
    void waitUntilTaken()
    {
        std::unique_lock lock(m_mutex);
        waitAsProducer(lock, {}, [this] { return m_pending.empty(); });
    }

    /// Ends the stream. The consumer still gets what is pending. Any thread may call it once the producer has stopped.
    void close()
    {
        {
            const std::scoped_lock lock(m_mutex);
            m_closed = true;
        }
        m_wakeConsumer.notify();
    }

    /// Returns false if `giveUp` returns true first.
    bool waitUntilConsumerDone(const std::function<bool()>& giveUp)
    {
        std::unique_lock lock(m_mutex);
        return waitAsProducer(lock, giveUp, [] { return false; });
    }

    // For the consumer.

    /// Clears `buffer`, waits until something is pending, and swaps that in. If the deadline comes first, `buffer`
    /// stays empty. Returns false once the queue is closed and nothing is left.
    bool take(Buffer& buffer, Instant deadline = Instant::max())
    {
        buffer.clear();
        std::unique_lock lock(m_mutex);
        while (m_pending.empty()) {
            if (m_closed || m_clock.now() >= deadline) {
                return !m_closed;
            }
            lock.unlock();
            m_clock.waitUntil(m_wakeConsumer, deadline);
            lock.lock();
        }
        std::swap(buffer, m_pending);
        lock.unlock();
        m_wakeProducer.notify();
        return true;
    }

    /// Makes a waiting producer ask `isFull` again. Needed only if the bound depends on more than the pending buffer.
    void notifyProducer() { m_wakeProducer.notify(); }

    /// Says that the consumer has finished or failed. This discards what is pending, and ends the producer's waits.
    void markConsumerDone()
    {
        {
            const std::scoped_lock lock(m_mutex);
            m_consumerDone = true;
            m_pending.clear();
        }
        m_wakeProducer.notify();
    }

private:
    /// Waits until `isReady` returns true or the consumer is done. Returns false, and leaves the queue unlocked, if
    /// `giveUp` returns true first.
    template <class IsReady>
    bool waitAsProducer(std::unique_lock<std::mutex>& lock, const std::function<bool()>& giveUp, const IsReady& isReady)
    {
        while (!m_consumerDone && !isReady()) {
            lock.unlock();
            if (giveUp && giveUp()) {
                return false;
            }
            m_clock.waitUntil(m_wakeProducer, giveUp ? m_clock.now() + giveUpInterval : Instant::max());
            lock.lock();
        }
        return true;
    }

    const std::function<bool(const Buffer&)> m_isFull;
    const Clock& m_clock;
    WakeSignal m_wakeProducer;
    WakeSignal m_wakeConsumer;

    /// Guards the members below.
    std::mutex m_mutex;
    Buffer m_pending;
    bool m_closed = false;
    bool m_consumerDone = false;
};

} // namespace tidemark
