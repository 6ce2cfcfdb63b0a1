#pragma once

#include "engine/core/time.h"

#include <functional>

namespace tidemark {

/// Returns how far the clocks of one zone are ahead of UTC at a moment.
using ZoneRules = std::function<Duration(Time)>;

/// Null unless zone.tab of the system's time zone database lists the name, as it does "Europe/Berlin". That leaves out
/// abbreviations such as "EST", which a user may or may not mean to include summer time. Any thread may call it.
ZoneRules findZoneRules(const std::string& name);

} // namespace tidemark
