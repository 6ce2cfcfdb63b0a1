#pragma once

#include <chrono>

namespace tidemark {

/// Real time, for pacing and latency. Data has its own time; see Time.
using WallClock = std::chrono::steady_clock;
using Instant = WallClock::time_point;

} // namespace tidemark
