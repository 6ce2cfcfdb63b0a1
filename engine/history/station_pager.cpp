#include "engine/history/station_pager.h"

#include "engine/fleet/median_of.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

StationRow rowOf(const StationState& station, const Verdict& verdict)
{
    StationRow row{station.firstTime, station.lastTime, station.gaps.count,
                   static_cast<std::uint32_t>(station.readings.size())};
    if (row.readings > 0 && std::isnan(verdict.median)) {
        const auto [low, high] = std::ranges::minmax(station.readings);
        row.median = medianOf(station.readings, low, high);
    } else if (row.readings > 0) {
        row.median = verdict.median;
    }
    row.flags = verdict.raised();
    return row;
}

} // namespace

void StationPager::fillSnapshot(const Fleet& fleet, const StationChecks* checks, bool idle, const Clock& clock,
                                Snapshot& snapshot)
{
    const Instant start = clock.now();
    if (!underWay()) {
        if (!m_outdated || start < m_nextRound) {
            return;
        }
        m_outdated = false;
        m_nextRound = start + 200ms;
    }
    // The unit of work is one reading whose median must be found.
    constexpr std::size_t leastWork = 4096;
    constexpr std::size_t workPerStation = 32;
    const std::size_t mostWork = std::max(leastWork, m_budget.itemsIn(idle ? 3000us : 300us));
    const std::size_t namesSent = snapshot.stationsKept + snapshot.newStations.size();
    snapshot.firstRow = m_next;
    std::size_t work = 0;
    for (; m_next < namesSent && work < mostWork; ++m_next) {
        snapshot.rows.push_back(rowOf(fleet.station(m_next), checks != nullptr ? checks->flagsOf(m_next) : Verdict()));
        work += workPerStation + (checks != nullptr ? 0 : snapshot.rows.back().readings);
    }
    m_budget.spent(start, clock.now(), work);
    if (m_next == fleet.names().size()) {
        m_next = 0;
    }
}

} // namespace tidemark
