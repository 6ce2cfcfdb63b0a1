#pragma once

#include "engine/index/cpu/run.h"
#include "engine/index/cpu/workers.h"

namespace tidemark {

/// Makes the run of an update's readings, on this thread.
void sortReadings(std::span<const float> readings, std::span<ValueKey> run);

/// The same, on all threads if the update is long enough to gain by that.
void sortReadings(std::span<const float> readings, std::span<ValueKey> run, Workers& workers);

} // namespace tidemark
