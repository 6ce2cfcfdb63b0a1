#pragma once

#include "app/options.h"

namespace tidemark {

/// If a workspace is among the inputs of `given`, loads it and its settings into `base` and returns true. Throws if
/// the workspace cannot be read or is not trusted.
bool takeWorkspace(const MonitorOptions& given, MonitorOptions& base);

/// The workspace's sources, with the command line's settings applied on top.
std::vector<SourceSpec> workspaceSources(const MonitorOptions& options);
/// The command line's inputs other than the workspace.
SourceSpec ownSource(const MonitorOptions& options);
/// The workspace's sources, followed by the command line's own.
std::vector<SourceSpec> allSources(const MonitorOptions& options);

} // namespace tidemark
