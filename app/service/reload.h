#pragma once

#include "app/plain_run.h"

namespace tidemark {

/// The options as they are now, with the workspace and the roster read again. Throws if anything is wrong with them.
std::pair<ServeOptions, RunPlan> planAgain(const ServeOptions& options);

/// Gives the engine the sources, rules and other settings that have changed, and updates `running`. Returns what to
/// tell the user. If it throws, nothing has changed.
std::vector<std::string> reload(const ServeOptions& options, RunPlan& running, Engine& engine);

} // namespace tidemark
