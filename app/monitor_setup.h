#pragma once

#include "engine.h"
#include "options.h"

namespace tidemark {

// What the window and `run` do alike, before and after.

/// Checks the output files, `ownFile` among them, and returns the engine's settings. Without --quantiles, those are the
/// ones that a recording among the inputs was made with.
EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile);

/// Null without --publish.
std::unique_ptr<Publisher> createPublisher(const MonitorOptions& options, const EngineSettings& settings);

/// Names the backend, and starts recording if that was asked for.
void beginMonitoring(Engine& engine, const MonitorOptions& options);

/// Stops the sources and the recording.
Totals endMonitoring(Engine& engine);

/// Sends what is left, and says how it went. False if any result was not published.
bool endPublishing(Publisher* publisher);

} // namespace tidemark
