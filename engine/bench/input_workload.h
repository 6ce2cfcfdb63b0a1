#pragma once

#include "engine/bench/workload.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// The most of a user's input that is measured.
inline constexpr std::size_t maxWorkloadUpdates = 500'000;
inline constexpr std::size_t maxWorkloadReadings = 50'000'000;

/// Makes a cycle of the input's first updates. A short input is repeated until it fills a batch. `stop` ends the
/// reading early, and `notify` receives notes and the first few bad rows. Throws UsageError or InputError.
Workload makeInputWorkload(const Backend& backend, const SourceSpec& spec, const std::function<bool()>& stop,
                           const std::function<void(const std::string&)>& notify);

} // namespace tidemark
