#pragma once

#include "engine/index/cpu/run.h"
#include "engine/index/cpu/workers.h"

namespace tidemark {

/// Sorts an update's readings into `run`, on the calling thread.
void sortReadings(std::span<const float> readings, std::span<ValueKey> run);

/// The same, on all threads if the update is long enough to benefit.
void sortReadings(std::span<const float> readings, std::span<ValueKey> run, Workers& workers);

} // namespace tidemark
