#pragma once

#include <string_view>

namespace tidemark {

// What the name of a column or a field says of its labels. Tables and records go by the same words.

/// Whether labels under this name may tell stations apart, as under "device_id", "host" and "Turbine No".
bool namesStations(std::string_view name);
/// Whether they say what each value is, as under "_field" and "parameter".
bool namesVariables(std::string_view name);

} // namespace tidemark
