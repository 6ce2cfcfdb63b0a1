#pragma once

#include "engine/core/series/roster.h"

namespace tidemark {

/// Reads a table with a column `station`, and any of `name`, `lat`, `lon` and `group`. Throws InputError.
Roster readRoster(const std::string& path);

} // namespace tidemark
