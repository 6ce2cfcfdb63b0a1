#include "engine/fleet/admission.h"

#include "engine/core/text.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {

AdmittedBatch Admission::admit(StepOrigin& source, std::span<const Step> arrived, std::span<const float> readings,
                               std::optional<Duration> expiry)
{
    m_headers.clear();
    m_steps.clear();
    const Time latestAllowed = source.isLive() ? m_clock.utcNow() + furthestAhead : Time::max();
    std::size_t updates = 0;
    for (const Step& arrival : arrived) {
        const std::optional<StationId> station = accept(source, arrival, latestAllowed, expiry);
        if (!station) {
            continue;
        }
        if (expiry && arrival.isUpdateOrWarmUp()) {
            addExpiries(*expiry);
        }
        Step& step = m_steps.emplace_back(arrival);
        step.header.station = *station;
        if (step.stampedOnArrival) { // Another source may have stamped this station later, and been served first.
            step.time = std::max(step.time, m_fleet.station(*station).lastTime);
        }
        step.marks.live = step.marks.live || source.isLive();
        m_fleet.admit(step.header, step.time, source.id());
        step.clock = *m_fleet.clock();
        m_headers.push_back(step.header);
        updates += step.isUpdate() ? 1 : 0;
    }
    return {m_steps, {m_headers, readings}, updates};
}

void Admission::addExpiries(Duration expiry)
{
    while (const std::optional<StationId> station = m_fleet.expire(expiry)) {
        m_headers.push_back({*station, 0, 0});
        m_steps.push_back({.header = m_headers.back(),
                           .kind = StepKind::Silent,
                           .time = m_fleet.station(*station).lastTime,
                           .clock = *m_fleet.clock()});
    }
}

/// Returns the fleet's id for the step's station, or nothing if the step is dropped.
std::optional<StationId> Admission::accept(StepOrigin& source, const Step& arrival, Time latestAllowed,
                                           std::optional<Duration> expiry)
{
    const StationId own = arrival.header.station;
    const auto drop = [&](std::string_view cause) {
        source.countDropped(cause,
                            [&, name = own == unnamedStation ? "a new station" : inQuotes(source.stationName(own))] {
                                return fmt::format("the update of {} at {}", name, formatTime(arrival.time));
                            });
        return std::nullopt;
    };
    const auto refuse = [&] {
        ++m_refused;
        return drop("--memory has no room for another station");
    };
    if (own == unnamedStation) {
        return refuse();
    }
    if (arrival.time > latestAllowed) {
        return drop("that is more than an hour ahead of this machine's clock");
    }
    if (own >= source.m_fleetIds.size()) {
        source.m_fleetIds.resize(own + 1, maxStations);
    }
    StationId& station = source.m_fleetIds[own];
    if (station == maxStations) {
        const std::string name = source.stationName(own);
        if (!m_cap.fits(m_fleet.names().size() + 1, m_fleet.held() + arrival.header.count) &&
            !m_fleet.names().find(name)) {
            return refuse();
        }
        station = m_fleet.idOf(name, arrival.time).value_or(maxStations);
    }
    if (station == maxStations) {
        return drop("the limit on stations is reached");
    }
    if (source.isLive() && !arrival.stampedOnArrival && arrival.time < m_fleet.station(station).lastTime) {
        return drop("it is older than the station's last");
    }
    if (source.isLive() && expiry && elapsed(latestAllowed - furthestAhead, arrival.time) > *expiry &&
        !std::exchange(source.m_warnedOfFastClock, true)) {
        source.note(
            fmt::format("the update of {} at {} is further ahead of this machine's clock than the expiry, so it "
                        "expires the other stations; set that sender's clock right",
                        inQuotes(source.stationName(own)), formatTime(arrival.time)));
    }
    return station;
}

} // namespace tidemark
