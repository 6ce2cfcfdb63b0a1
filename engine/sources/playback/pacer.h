#pragma once

#include "engine/core/clock.h"
#include "engine/core/time.h"
#include "engine/core/wake_signal.h"

namespace tidemark {

/// Maps a source's data time to real time. One thread waits on it, and any other may steer it.
class Pacer {
public:
    explicit Pacer(const Clock& clock) : m_clock(clock) {}

    void setSpeed(double speed);
    /// A longer stretch of data time without an update is cut to this.
    void setLongestSilence(Duration longest) { m_longestSilence = longest; }
    void setPaused(bool paused);
    /// Pauses, and lets one more update through.
    void playOne();
    /// While this is set, waitUntilDue() returns nothing at once.
    void setInterrupted(bool interrupted);
    void stop();

    bool paused() const { return m_paused; }
    bool stopped() const { return m_stopped; }
    bool interrupted() const { return m_interrupted || m_stopped; }

    /// Returns the moment it was due, which is in the past if the caller is behind; nothing if interrupted.
    /// The first update is due at once, and so is every update at maxSpeed.
    std::optional<Instant> waitUntilDue(Time time);
    /// Makes this data time due now. For the waiting thread.
    void jumpTo(Time time);
    /// For the waiting thread.
    void waitForInterruption();
    /// For the waiting thread. Only a stop ends the wait early.
    void waitUntil(Instant deadline);

private:
    /// A data time, and the moment it was due.
    struct Anchor {
        Time time;
        Instant instant;
        double speed;
    };

    void moveAnchor(Time next, Instant now, double speed);

    const Clock& m_clock;
    std::atomic<double> m_speed = 1;
    std::atomic<Duration> m_longestSilence = Duration::max();
    std::atomic<bool> m_paused = false;
    std::atomic<bool> m_stopped = false;
    std::atomic<bool> m_interrupted = false;
    std::atomic<int> m_singleUpdates = 0;
    WakeSignal m_changed;
    std::optional<Anchor> m_anchor;
    Time m_previous;
};

} // namespace tidemark
