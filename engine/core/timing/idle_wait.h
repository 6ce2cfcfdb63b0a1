#pragma once

#include "engine/core/clock.h"

#include <array>
#include <functional>

namespace tidemark {

/// What a thread waits for.
class Awaited {
public:
    virtual ~Awaited() = default;
    /// Returns at the deadline or when it has happened, and may return earlier.
    virtual void sleepUntil(Instant deadline) = 0;
    /// Waits in real time without sleeping. Returns whether it has happened.
    virtual bool pollFor(Duration length) = 0;
};

/// How a thread waits for its next update. Waking a thread takes several times as long as a lone update, so if the
/// recent pauses have been alike, it is awake and polling when the present one should end. Otherwise it sleeps.
class IdleWait {
public:
    /// Counted from the start of a pause.
    struct Window {
        Duration from{};
        Duration to{};

        bool operator==(const Window&) const = default;
    };

    static constexpr std::size_t pausesKept = 16;
    static constexpr std::chrono::microseconds widestSpread{250};

    /// Returns the window of at most widestSpread in which most of the pauses have ended, unless that is under half.
    static std::optional<Window> likelyEnd(std::array<Duration, pausesKept> pauses);

    /// Create it on the thread that waits. `primeCaches` is called between a sleep and the polling.
    explicit IdleWait(const Clock& clock, std::function<void()> primeCaches = {});

    /// These return at the deadline or when it has happened, and may return earlier.
    void waitUntil(Awaited& awaited, Instant deadline);
    void waitUntil(WakeSignal& signal, Instant deadline);
    /// The pause has ended with the last wait, since there was a batch after it.
    void noteBatch();

private:
    void startPause(Instant now);

    const Clock& m_clock;
    const std::function<void()> m_primeCaches;
    /// With one core, polling would keep the sender from running.
    const bool m_mayPoll;
    std::array<Duration, pausesKept> m_pauses{};
    std::size_t m_pauseCount = 0;
    /// How late the polling has usually begun after a sleep.
    Duration m_oversleep{};
    std::optional<Instant> m_pausedAt;
    Instant m_wokeAt;
    /// Both lie in the past if there is to be no more polling in this pause.
    Instant m_pollFrom;
    Instant m_pollTo;
};

} // namespace tidemark
