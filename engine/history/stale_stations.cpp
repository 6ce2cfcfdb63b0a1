#include "engine/history/stale_stations.h"

#include <algorithm>

namespace tidemark {

StaleStations countStale(const Fleet& fleet, Duration sinceClock)
{
    std::vector<double> gaps;
    for (StationId id = 0; id < fleet.names().size(); ++id) {
        if (!fleet.isForgotten(id) && fleet.station(id).gaps.count > 0) {
            gaps.push_back(fleet.station(id).gaps.seconds);
        }
    }
    if (gaps.empty() || !fleet.clock()) {
        return {};
    }
    const auto median = gaps.begin() + std::ssize(gaps) / 2;
    std::ranges::nth_element(gaps, median);
    StaleStations stale{.medianGap = *median};
    const Time present = laterBy(*fleet.clock(), sinceClock);
    for (StationId id = 0; id < fleet.names().size(); ++id) {
        if (const StationState& station = fleet.station(id);
            fleet.heldBy(id) > 0 &&
            isStale(toSeconds(elapsed(station.trustedTime(), present)), stale.usualGapOf(station))) {
            ++stale.count;
        }
    }
    return stale;
}

} // namespace tidemark
