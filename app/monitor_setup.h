#pragma once

#include "app/options.h"
#include "engine/pipeline/engine.h"

namespace tidemark {

/// All the files and folders that the window or `run` would read.
std::vector<std::string> inputFilesOf(const MonitorOptions& options);

/// With the defaults that settingsOf() gives.
EngineSettings engineSettingsOf(const MonitorOptions& options, bool forWindow);

// The start and the end of a run, which the window and `run` share.

/// Checks the output files and returns the engine's settings. `ownFile` is
/// the output that only this command has: --sorted or --screenshot.
EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile, bool forWindow);

/// Prints which backend is in use, and starts recording if that was asked for.
void beginMonitoring(Engine& engine, const MonitorOptions& options);

/// Stops the sources and the recording.
Totals endMonitoring(Engine& engine);

} // namespace tidemark
