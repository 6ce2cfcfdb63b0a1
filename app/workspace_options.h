#pragma once

#include "app/options.h"

namespace tidemark {

/// If a workspace is among the inputs that were given, loads it and its settings into `base`. Throws if it cannot be
/// read, or is not trusted.
bool takeWorkspace(const MonitorOptions& given, MonitorOptions& base);

/// Those of the workspace, changed by what the command line says of reading and playing.
std::vector<SourceSpec> workspaceSources(const MonitorOptions& options);
/// The other inputs.
SourceSpec ownSource(const MonitorOptions& options);
/// Both.
std::vector<SourceSpec> allSources(const MonitorOptions& options);

} // namespace tidemark
