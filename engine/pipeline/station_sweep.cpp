#include "station_sweep.h"

#include "median_of.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

StationRow rowOf(const StationState& station, const Verdict& verdict)
{
    StationRow row{station.firstTime, station.lastTime, station.gaps,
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

void StationSweep::describe(const Fleet& fleet, const StationChecks* checks, bool idle, Snapshot& snapshot)
{
    const Instant start = WallClock::now();
    if (!underWay()) {
        if (!m_outdated || start < m_nextRound) {
            return;
        }
        m_outdated = false;
        m_nextRound = start + 200ms;
    }
    const Instant end = start + (idle ? 3000us : 300us);
    snapshot.firstRow = m_next;
    // The clock is read once for so many readings, and a station counts as some.
    constexpr std::size_t workPerLook = 4096;
    constexpr std::size_t workPerStation = 32;
    for (std::size_t work = 0; m_next < fleet.names().size(); ++m_next) {
        if (m_next >= snapshot.stationsKept + snapshot.newStations.size()) {
            return; // Its name is still to be sent.
        }
        if (work >= workPerLook) {
            work = 0;
            if (WallClock::now() > end) {
                return;
            }
        }
        snapshot.rows.push_back(rowOf(fleet.station(m_next), checks != nullptr ? checks->flagsOf(m_next) : Verdict()));
        work += workPerStation + (checks != nullptr ? 0 : snapshot.rows.back().readings);
    }
    m_next = 0;
}

} // namespace tidemark
