#pragma once

#include "engine/sources/source_spec.h"

namespace tidemark {

/// The source with all its variables, if it has several and names none. Otherwise, and if it cannot be read, it is
/// returned as it is.
SourceSpec withAllVariablesIfSeveral(const SourceSpec& spec);

/// The variable that a source reads by default although it has others, as NDBC's files have. Empty if there is none.
std::string defaultVariableOf(const SourceSpec& spec);

} // namespace tidemark
