#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

namespace tidemark {

/// A station that has a trace in a snapshot, as the fleet had it when that was begun.
struct WatchedStation {
    StationId id = 0;
    Time trustedTime;
};

} // namespace tidemark
