#include "engine/history/station_pager.h"

#include "engine/fleet/median_of.h"
#include "engine/history/renumbering.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

StationRow rowOf(const Fleet& fleet, StationId id, const Verdict& verdict, const StaleStations& stale)
{
    const StationState& station = fleet.station(id);
    const Readings readings = fleet.appliedReadings(id);
    StationRow row{.lastTime = station.trustedTime(),
                   .ownTime = station.lastTime,
                   .gaps = station.gaps.count,
                   .usualGap = stale.usualGapOf(station),
                   .readings = static_cast<std::uint32_t>(readings.size())};
    if (row.readings > 0 && std::isnan(verdict.median)) {
        row.median = medianOf(readings);
    } else if (row.readings > 0) {
        row.median = verdict.median;
    }
    row.flags = verdict.raised();
    return row;
}

} // namespace

void StationPager::renumber(std::span<const StationId> oldIds)
{
    std::vector<StationId> forgotten;
    StationId id = 0;
    std::span<const StationId> earlier = m_forgotten;
    for (StationId place = 0; place < m_namesSent + m_forgotten.size(); ++place) {
        if (!earlier.empty() && earlier.front() == place) {
            earlier = earlier.subspan(1);
            forgotten.push_back(place);
        } else if (!newIdOf(id++, oldIds)) {
            forgotten.push_back(place);
        }
    }
    m_forgotten = std::move(forgotten);
    const auto keptBelow = [oldIds](std::size_t old) {
        return static_cast<StationId>(std::ranges::lower_bound(oldIds, old) - oldIds.begin());
    };
    m_namesSent = keptBelow(m_namesSent);
    m_next = keptBelow(m_next);
    m_roundEnd = keptBelow(m_roundEnd);
    m_outdated = true;
}

void StationPager::fillNames(const Fleet& fleet, Snapshot& snapshot)
{
    constexpr std::size_t mostNewNames = 10'000;
    snapshot.stationsKept = m_namesSent + m_forgotten.size();
    snapshot.forgottenStations = std::exchange(m_forgotten, {});
    while (m_namesSent < fleet.names().size() && snapshot.newStations.size() < mostNewNames) {
        snapshot.newStations.push_back(fleet.names()[m_namesSent++]);
    }
    m_namesLeft = m_namesSent < fleet.names().size();
}

void StationPager::fillRows(const Fleet& fleet, const StationChecks* checks, const StaleStations& stale, bool idle,
                            const Clock& clock, Snapshot& snapshot)
{
    const Instant start = clock.now();
    if (m_next == 0) {
        if (!m_outdated || start < m_nextRound) {
            return;
        }
        m_outdated = false;
        m_roundEnd = fleet.names().size();
        m_nextRound = start + 200ms;
    }
    // The unit of work is one reading whose median must be found.
    constexpr std::size_t leastWork = 4096;
    constexpr std::size_t workPerStation = 32;
    const std::size_t mostWork = std::max(leastWork, m_budget.itemsIn(idle ? 3000us : 300us));
    snapshot.firstRow = m_next;
    std::size_t work = 0;
    for (; m_next < m_namesSent && work < mostWork; ++m_next) {
        const Verdict verdict = checks != nullptr ? checks->flagsOf(m_next) : Verdict();
        snapshot.rows.push_back(fleet.isForgotten(m_next) ? StationRow{.forgotten = true}
                                                          : rowOf(fleet, m_next, verdict, stale));
        work += workPerStation + (checks != nullptr ? 0 : snapshot.rows.back().readings);
    }
    m_budget.spent(start, clock.now(), work);
    if (m_next >= m_roundEnd) {
        m_outdated = m_outdated || m_next < fleet.names().size();
        m_next = 0;
    }
}

} // namespace tidemark
