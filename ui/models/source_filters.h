#pragma once

#include "engine/sources/source_status.h"

#include <QString>

namespace tidemark {

/// "Only rows with station=44013 are read": the sources' --where conditions. It is empty if there are none.
QString filterText(std::span<const SourceStatus> sources);
/// The same source with no --where, also among its inputs' own options.
SourceSpec withoutFilters(SourceSpec spec);

} // namespace tidemark
