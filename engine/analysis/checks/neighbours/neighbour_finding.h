#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/core/station_names.h"

namespace tidemark {

/// What the `neighbours` check makes of one report.
struct NeighbourFinding {
    Flag flag = Flag::NotEvaluated;
    /// The neighbours read about as the station does, so it is not `outside`.
    bool sharesLevel = false;
    /// They have changed about as it has, so it has not `moved`.
    bool sharesChange = false;

    // The rest counts only if the flag is raised.
    /// Whether the amount counts from the station's usual difference to its neighbours, and not from their readings.
    bool isChange = false;
    std::uint8_t neighbours = 0;
    /// The nearest of them.
    std::array<StationId, 3> named = {};
    double amount = 0;

    /// Such as "about 20 below its neighbours A, B, C and 9 more".
    std::string describe(const StationNames::View& names) const;
};

} // namespace tidemark
