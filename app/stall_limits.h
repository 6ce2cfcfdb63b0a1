#pragma once

#include "engine/core/clock.h"

namespace tidemark {

// When to give up on a reader that has taken nothing for the time `stalled`.

/// Returns when the time of --for is up, and makes the functions below go by it.
Instant startTimeLimit(std::optional<Duration> stopAfter);

/// Its reader may be a pager, so it is waited for until the run is told to stop.
bool givesUpOnStandardOutput(Duration stalled);
bool givesUpOnFile(Duration stalled);
/// A backlog of alerts or messages can take a slow reader hours, so after a signal it gets only a few seconds.
bool givesUpOnBacklog();

} // namespace tidemark
