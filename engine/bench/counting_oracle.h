#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// The right result for every update of the workload's cycle, at its width. It finds each answer a byte at a time, by
/// counting readings, and so sorts nothing and shares no algorithm with the methods that it checks.
Results expectedResults(const Workload& workload, const Quantiles& quantiles);

} // namespace tidemark
