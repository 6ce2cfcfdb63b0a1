#pragma once

#include "app/options.h"
#include "engine/pipeline/engine.h"

namespace tidemark {

// What the window and `run` do alike, before and after.

/// Checks the output files, `ownFile` among them, and returns the engine's settings. Without --quantiles, those are the
/// ones that a recording among the inputs was made with.
/// The window forecasts and checks unless it is told not to.
EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile, bool forWindow);

/// Names the backend, and starts recording if that was asked for.
void beginMonitoring(Engine& engine, const MonitorOptions& options);

/// Stops the sources and the recording.
Totals endMonitoring(Engine& engine);

} // namespace tidemark
