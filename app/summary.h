#pragma once

#include "engine.h"

namespace tidemark {

/// A few lines for standard error.
std::string summaryText(const Totals& totals, bool expires);

/// Does nothing if the path is empty.
void writeSummaryFile(const std::string& path, const Totals& totals, const BackendInfo& backend);

/// Prints why the engine or any source has failed. False if none has.
bool reportFailures(Engine& engine);

} // namespace tidemark
