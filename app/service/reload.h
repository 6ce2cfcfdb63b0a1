#pragma once

#include "app/plain_run.h"

namespace tidemark {

/// Reads the workspace and the roster again, gives the engine the sources, rules and other settings that have changed,
/// and updates `running`. Returns what to tell the user. If it throws, nothing has changed.
std::vector<std::string> reload(const ServeOptions& options, RunPlan& running, Engine& engine);

/// Throws, with the cause, unless a new program with the same arguments would do just what this one does.
void checkSameAfterRestart(const ServeOptions& options, const RunPlan& running);

} // namespace tidemark
