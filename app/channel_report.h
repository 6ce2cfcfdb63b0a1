#pragma once

#include "engine/pipeline/engine.h"

namespace tidemark {

// What `run` says about variables, groups and the roster.

ChannelColumns channelColumnsOf(const std::vector<SourceSpec>& specs, const EngineSettings& settings);

/// Throws UsageError if a rule, a limit or the predictor names a variable or a group that the inputs cannot have.
void checkNamings(const std::vector<SourceSpec>& specs, const EngineSettings& settings);
/// The same after the run, for those that have not come, and for the variables that live sources were to bring.
/// Returns a message for each.
std::vector<std::string> unmetNamings(Engine& engine);

/// The roster's stations that no variable knows.
std::vector<std::string> missingStations(Engine& engine);

/// A line, or nothing if --group has found groups or was not given.
std::string noteOfUnusedGroups(Engine& engine);

/// Writes the readings of each variable's whole fleet in order. Throws std::runtime_error.
void writeSorted(const std::string& path, Engine& engine, bool withVariables);

} // namespace tidemark
