#pragma once

#include <chrono>
#include <optional>

namespace tidemark {

/// Real time, for pacing and latency. Data has its own time; see Time.
using WallClock = std::chrono::steady_clock;
using Instant = WallClock::time_point;

/// Never, if no length is given.
inline Instant deadlineAfter(std::optional<std::chrono::nanoseconds> length)
{
    return length ? WallClock::now() + *length : Instant::max();
}

} // namespace tidemark
