#include "engine/history/station_pager.h"

#include "engine/fleet/median_of.h"
#include "engine/history/renumbering.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// A page holds the engine up for some tens of nanoseconds a row, so a small fleet is spread over several.
std::size_t rowsInAPage(std::size_t stations, bool idle)
{
    constexpr std::size_t pagesOfASmallFleet = 5;
    return idle ? 32'768 : std::clamp<std::size_t>(stations / pagesOfASmallFleet + 1, 256, 4096);
}

/// Without the checks, the medians are found from the readings, which takes a few nanoseconds for each.
std::size_t readingsInAPage(bool idle)
{
    return idle ? 1'000'000 : 100'000;
}

StationRow rowOf(const Fleet& fleet, StationId id, const StaleStations& stale)
{
    const StationState& station = fleet.station(id);
    return {.lastTime = station.trustedTime(),
            .ownTime = station.lastTime,
            .gaps = station.gaps.count,
            .usualGap = stale.usualGapOf(station),
            .readings = fleet.heldBy(id),
            .location = station.location};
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

void StationPager::fillRows(const Fleet& fleet, bool hasChecks, const StaleStations& stale, bool idle, Instant now,
                            Snapshot& snapshot)
{
    if (m_next == 0) {
        if (!m_outdated || now < m_nextRound) {
            return;
        }
        m_outdated = false;
        m_roundEnd = fleet.names().size();
        m_nextRound = now + 200ms;
    }
    const std::size_t end = std::min<std::size_t>(m_namesSent, m_next + rowsInAPage(m_roundEnd, idle));
    snapshot.firstRow = m_next;
    snapshot.rows.reserve(end - m_next);
    for (std::size_t readings = 0; m_next < end && readings < readingsInAPage(idle); ++m_next) {
        snapshot.rows.push_back(fleet.isForgotten(m_next) ? StationRow{.forgotten = true}
                                                          : rowOf(fleet, m_next, stale));
        readings += hasChecks ? 0 : snapshot.rows.back().readings;
    }
    if (m_next >= m_roundEnd) {
        m_outdated = m_outdated || m_next < fleet.names().size();
        m_next = 0;
    }
}

void completeRows(const KeptReadings& readings, const StationChecks* checks, Snapshot& snapshot)
{
    for (std::size_t i = 0; i < snapshot.rows.size(); ++i) {
        StationRow& row = snapshot.rows[i];
        const auto id = static_cast<StationId>(snapshot.firstRow + i);
        const Verdict verdict = checks != nullptr && !row.forgotten ? checks->flagsOf(id) : Verdict();
        row.flags = verdict.raised();
        // If the engine has failed, the fleet may have admitted readings that were never applied.
        const Readings own = readings.of(id);
        row.readings = static_cast<std::uint32_t>(own.size());
        if (!own.empty()) {
            row.median = std::isnan(verdict.median) ? medianOf(own) : verdict.median;
        }
    }
}

} // namespace tidemark
