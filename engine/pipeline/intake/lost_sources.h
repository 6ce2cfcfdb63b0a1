#pragma once

#include "engine/core/alert.h"
#include "engine/fleet/fleets.h"
#include "engine/sources/source_status.h"

#include <map>
#include <span>

namespace tidemark {

/// Raises one alert when a live source that has given updates fails, cannot reach its peer, or falls quiet. It alerts
/// anew once updates have come again.
class LostSources {
public:
    /// `fleets` has no groups. `now` is by a ListeningClock, and `utcNow` by this machine's clock. No source counts as
    /// quiet before `leastQuiet`.
    std::vector<Alert> check(std::span<const SourceStatus> sources, const Fleets& fleets, Time now, Time utcNow,
                             Duration leastQuiet);

    /// Whether it has had its alert, and no update since.
    bool isLost(SourceId id) const { return m_sources.contains(id) && m_sources.at(id).alerted; }

private:
    struct Watched {
        std::uint64_t heard = 0;
        Time firstHeard;
        Time lastHeard;
        /// Found once a quiet spell has lasted a while, since that walks the fleet.
        std::optional<Duration> usualGap;
        bool alerted = false;
    };

    static Duration usualGapOf(const SourceStatus& source, const Watched& watched, const Fleets& fleets, Time utcNow);

    std::map<SourceId, Watched> m_sources;
};

} // namespace tidemark
