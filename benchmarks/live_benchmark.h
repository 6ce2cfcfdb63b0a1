#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// The standard workload, in a cycle of 67 MB.
Workload standardCycle(const Backend& host);

/// The sender process. It prints a line when it is ready, waits for one, and sends the workload's start and then so
/// many cycles as frames without times. Each connection carries its own share of the stations.
void sendCycles(const std::string& url, std::size_t cycles, std::size_t connections);

/// Prints how fast each text format is read on one core. False if a reading came out wrong.
bool timeTextFormats(const Workload& workload);

} // namespace tidemark
