#pragma once

#include "engine/core/time.h"

#include <functional>

namespace tidemark {

/// Returns how far the clocks of one zone are ahead of UTC at a moment.
using ZoneRules = std::function<Duration(Time)>;

/// Null unless the system's time zone database has the name, as it has "Europe/Berlin" and "US/Eastern". Any thread may
/// call it.
ZoneRules findZoneRules(const std::string& name);

} // namespace tidemark
