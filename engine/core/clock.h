#pragma once

#include "engine/core/time.h"

#include <chrono>
#include <optional>

namespace tidemark {

class WakeSignal;

/// Real time, for pacing and latency. The time of the data is a Time.
using WallClock = std::chrono::steady_clock;
using Instant = WallClock::time_point;

/// Returns Instant::max() if no length is given.
inline Instant deadlineAfter(std::optional<Duration> length)
{
    return length ? WallClock::now() + *length : Instant::max();
}

/// Tells the real time and waits for it. Tests pass in a clock that they move by hand. Any thread may use it.
class Clock {
public:
    virtual ~Clock() = default;

    virtual Instant now() const = 0;
    /// This machine's date and time, which can jump.
    virtual Time utcNow() const = 0;
    /// Returns at the deadline or when the signal is notified, and may return earlier.
    virtual void waitUntil(WakeSignal& signal, Instant deadline) const = 0;
};

const Clock& systemClock();

/// By default Linux wakes a sleeper up to 50 us late, which would count as latency. This ends that for this thread.
void wakeThisThreadOnTime();

} // namespace tidemark
