#pragma once

#include <chrono>

namespace tidemark {

/// From now on the first SIGINT or SIGTERM only sets interrupted(); a second ends the process. A closed pipe becomes an
/// error of the write.
void catchSignals();
bool interrupted();
/// Zero until interrupted().
std::chrono::milliseconds timeSinceSignal();

} // namespace tidemark
