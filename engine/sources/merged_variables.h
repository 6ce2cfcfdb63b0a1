#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// Adds the variables of one more file or input to a layout. If `named` has them all, they take its order. A variable
/// whose units differ is left with none. Returns what to tell the user of units that are not converted.
std::vector<std::string> mergeVariables(Layout& all, const Layout& more, const ColumnNames& named);

} // namespace tidemark
