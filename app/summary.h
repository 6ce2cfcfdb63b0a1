#pragma once

#include "engine.h"

namespace tidemark {

/// A few lines for standard error.
std::string summaryText(const Totals& totals, bool expires);

/// Does nothing if the path is empty.
void writeSummaryFile(const std::string& path, const Totals& totals, Engine& engine);

/// Prints why the engine, a source or the recording has failed. False if none has.
bool reportFailures(Engine& engine);

} // namespace tidemark
