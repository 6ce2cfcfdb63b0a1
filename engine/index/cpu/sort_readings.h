#pragma once

#include "engine/index/cpu/run.h"
#include "engine/index/cpu/workers.h"

namespace tidemark {

/// Sorts an update's readings into `run`, on the calling thread.
template <class Number>
void sortReadings(std::span<const Number> readings, std::span<ValueKeyOf<KeyOf<Number>>> run);

/// The same, on all threads if the update is long enough to benefit.
template <class Number>
void sortReadings(std::span<const Number> readings, std::span<ValueKeyOf<KeyOf<Number>>> run, Workers& workers);

} // namespace tidemark
