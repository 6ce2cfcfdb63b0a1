#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// The standard workload, in a cycle of 67 MB.
Workload standardCycle(const Backend& host);

/// The sender process. It prints a line when it is ready, and waits for a line on standard input. Then it sends the
/// workload's start and `cycles` cycles, as frames without times. Each connection carries its share of the stations.
void sendCycles(const std::string& url, std::size_t cycles, std::size_t connections);

/// Prints how fast each text format is read on one core. Returns false if a reading came out wrong.
bool timeTextFormats(const Workload& workload);

} // namespace tidemark
