#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

class Engine;

/// The standard workload, in a cycle of 67 MB.
Workload standardCycle(const Backend& host);

/// The sender process. It prints a line when it is ready, and waits for a line on standard input. Then it sends the
/// workload's start and `cycles` cycles, as frames without times. Each connection carries its share of the stations.
void sendCycles(const std::string& url, std::size_t cycles, std::size_t connections);

/// Adds the source, and waits until it runs. Returns the port that it listens on, or "" if it has none.
std::string openLink(Engine& engine, const std::string& input);

/// Prints the latency and the use of the processor at a few slow rates of datagrams, and the index's own latency.
/// Returns false if a result was wrong.
bool timeDatagrams(const Workload& workload);

/// Prints how fast each text format is read on one core. Returns false if a reading came out wrong.
bool timeTextFormats(const Workload& workload);

} // namespace tidemark
