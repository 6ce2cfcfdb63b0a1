#pragma once

#include "engine/core/time.h"

#include <cstdint>

namespace tidemark {

/// The latency that updates should stay within, and how many have missed it since it was set.
struct LatencyDeadline {
    Duration limit{};
    std::uint64_t updates = 0;
    std::uint64_t misses = 0;
};

} // namespace tidemark
