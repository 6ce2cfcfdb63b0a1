#include "engine/analysis/forecast/stations/station_observer.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"
#include "engine/analysis/running_mean.h"
#include "engine/core/step.h"

namespace tidemark {

void StationObserver::setMayGiveUp(bool mayGiveUp)
{
    m_mayGiveUp = mayGiveUp;
    m_hasGivenUp = m_hasGivenUp && mayGiveUp;
}

bool StationObserver::canAfford()
{
    if (elapsed(m_countedSince, m_clock.now()) >= std::chrono::seconds(1)) {
        m_countedSince = m_clock.now();
        m_reportsCounted = 0;
    }
    // Reports of one instant are a round, or a file without times, and no rate.
    m_reportsCounted += m_clock.now() > m_countedSince ? 1 : 0;
    return m_stationCount <= mostStationsAfforded && m_reportsCounted <= mostReportsASecondAfforded;
}

[[gnu::flatten]] void StationObserver::observe(const StationReport& report, Observation& observation)
{
    observation.horizon = horizon();
    // A value that is greater would overflow the model's squares.
    if (m_hasGivenUp || bounded(report.value) != report.value) {
        return;
    }
    m_clock.add(report.station, report.time);
    const bool isChoosing = m_horizon == Duration::zero();
    const Duration lagAllowed = isChoosing ? std::chrono::hours(1) : std::max<Duration>(m_horizon, clockTolerance);
    observation.isCurrent = elapsed(report.time, m_clock.now()) <= lagAllowed;
    if (isChoosing && !observation.isCurrent) {
        return;
    }
    m_stations.resize(std::max<std::size_t>(m_stations.size(), report.station + 1));
    OptionalBox<StationHistory>& station = m_stations[report.station];
    if (!station) {
        station.emplace();
        ++m_stationCount;
    }
    if (m_mayGiveUp && !canAfford()) {
        *this = StationObserver(m_asked);
        m_mayGiveUp = m_hasGivenUp = true;
        observation = {};
        return;
    }
    if (isChoosing && m_clock.now() > Time::min()) {
        observation.horizon = m_horizon = m_choice.next(m_clock.now(), m_stationCount).value_or(Duration::zero());
    }
    if (m_horizon > Duration::zero()) {
        observation.isUsable = true;
        observation.clock = m_clock.now();
        station->add(report, m_horizon, observation);
    }
}

void StationObserver::prefetchAddress(StationId id) const
{
    if (id < m_stations.size()) {
        __builtin_prefetch(&m_stations[id]);
    }
}

void StationObserver::prefetchStation(StationId id, Time time) const
{
    if (id < m_stations.size() && m_stationCount > mostStationsThatStayCached / 4 && m_stations[id]) {
        m_stations[id]->prefetch(time, m_horizon);
    }
}

void StationObserver::forget(StationId id)
{
    if (id < m_stations.size() && m_stations[id]) {
        m_stations[id].reset();
        --m_stationCount;
    }
}

void StationObserver::renumber(const std::vector<StationId>& old)
{
    if (!m_stations.empty()) {
        m_clock.renumber(NewIds(old));
        m_stations = renumbered(std::move(m_stations), old);
    }
    m_stationCount = std::ranges::count_if(m_stations, [](const auto& station) { return static_cast<bool>(station); });
}

} // namespace tidemark
