#pragma once

#include "engine/sources/source_spec.h"

namespace tidemark {

/// The source with all its variables, if it has several and names none. Otherwise, and if it cannot be read, it is
/// returned as it is.
SourceSpec withAllVariablesIfSeveral(const SourceSpec& spec);

} // namespace tidemark
