#pragma once

#include <chrono>

namespace tidemark {

/// From now on SIGINT, SIGTERM and SIGHUP only set interrupted(). A second SIGINT or SIGTERM ends the process.
void catchSignals();
bool interrupted();
/// Zero until interrupted().
std::chrono::milliseconds timeSinceSignal();

} // namespace tidemark
