#pragma once

#include "engine/core/batch.h"
#include "engine/core/clock.h"

namespace tidemark {

/// A live update that was dropped as late. Its station is not silent.
struct LateArrival {
    StationId station = 0;
    /// How many of its batch's steps came before it.
    std::size_t stepsBefore = 0;
    Instant arrived;
};

} // namespace tidemark
