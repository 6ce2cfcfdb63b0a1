#pragma once

#include "engine/core/time.h"

#include <memory>

namespace tidemark {

/// The offsets of one zone of the system's time zone database.
class ZoneRules {
public:
    /// Null unless the database's zone.tab lists the name, as it does "Europe/Berlin". That leaves out abbreviations
    /// such as "EST", which a user may or may not mean to include summer time. Null too if there is no database.
    static std::unique_ptr<const ZoneRules> find(const std::string& name);

    virtual ~ZoneRules() = default;

    /// How far the zone's clocks are ahead of UTC at that moment.
    virtual Duration offsetAt(Time time) const = 0;
};

} // namespace tidemark
