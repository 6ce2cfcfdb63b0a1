#pragma once

#include "app/monitor_outputs.h"
#include "engine/pipeline/engine.h"

namespace tidemark {

/// Returns the summary for standard error. `expires` is whether silent stations are withdrawn.
std::string summaryText(const Totals& totals, bool expires);

/// Returns the forecast's score and the count of alerts, or nothing if neither applies.
/// Empty if no station of the roster is missing.
std::string rosterText(const std::vector<std::string>& missingStations);
std::string predictionText(const PredictionStatus& status, const Totals& totals);

/// Does nothing if the path is empty.
void writeSummaryFile(const std::string& path, const Totals& totals, Engine& engine, const MonitorOutputs& outputs);

/// Prints why the engine, a source or the recording has failed. Returns false if none has.
bool reportFailures(Engine& engine);

} // namespace tidemark
