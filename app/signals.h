#pragma once

#include <chrono>

namespace tidemark {

/// From now on SIGINT, SIGTERM and SIGHUP only set interrupted(). A second SIGINT or SIGTERM ends the process.
void catchSignals();
/// The same, but SIGHUP sets what takeReloadRequest() returns and clears.
void catchSignalsOfAService();
bool takeReloadRequest();
/// Signals wait from now on, also through an exec, until catchSignalsOfAService() is called.
void holdSignals();
bool interrupted();
/// Zero until interrupted().
std::chrono::milliseconds timeSinceSignal();

} // namespace tidemark
