#pragma once

#include "engine/outputs/publisher.h"
#include "engine/pipeline/engine.h"

namespace tidemark {

/// A few lines for standard error.
std::string summaryText(const Totals& totals, bool expires);

/// The forecast's score and the count of alerts; empty if there are none to speak of.
std::string predictionText(const PredictionStatus& status, const Totals& totals);

/// Does nothing if the path is empty. The publisher may be null.
void writeSummaryFile(const std::string& path, const Totals& totals, Engine& engine, const Publisher* publisher);

/// Prints why the engine, a source or the recording has failed. False if none has.
bool reportFailures(Engine& engine);

} // namespace tidemark
