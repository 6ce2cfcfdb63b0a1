#pragma once

#include "engine/formats/columns.h"
#include "engine/net/waiting.h"

namespace tidemark {

/// Reads a file or folder in each order of day, month and year until only one of them fits all dates so far.
/// Nothing if several fit to the end and give different times, or if `stop` says so first.
std::optional<DateOrder> findDateOrder(const std::string& input, const ColumnChoice& choice, const StopCheck& stop);

} // namespace tidemark
