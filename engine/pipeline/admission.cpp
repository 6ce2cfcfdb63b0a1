#include "admission.h"

#include "cell_text.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {

std::size_t Admission::admit(Input& input, std::span<const Arrival> arrivals, std::optional<Duration> expiry)
{
    m_headers.clear();
    m_steps.clear();
    const Time latestAllowed = input.runner->isLive() ? std::chrono::system_clock::now() + furthestAhead : Time::max();
    std::size_t updates = 0;
    for (const Arrival& arrival : arrivals) {
        const std::optional<StationId> station = accept(input, arrival, latestAllowed, expiry);
        if (!station) {
            continue;
        }
        const bool isUpdate = arrival.kind == StepKind::Update;
        const bool recalled = arrival.kind == StepKind::Recalled;
        for (std::optional<StationId> silent; (isUpdate || recalled) && expiry && (silent = m_fleet.expire(*expiry));) {
            m_headers.push_back({*silent, 0, 0});
            m_steps.push_back({false, m_fleet.station(*silent).lastTime, *m_fleet.clock(), {}, {}});
        }
        m_headers.push_back({*station, arrival.header.offset, arrival.header.count});
        // Another source may have stamped the same station later, and been served first.
        const Time time =
            arrival.stampedHere ? std::max(arrival.time, m_fleet.station(*station).lastTime) : arrival.time;
        m_fleet.admit(m_headers.back(), time, input.runner->id());
        m_steps.push_back({isUpdate, time, *m_fleet.clock(), arrival.since, arrival.summary, recalled});
        updates += isUpdate ? 1 : 0;
    }
    return updates;
}

/// The update's station, or nothing if the update is dropped.
std::optional<StationId> Admission::accept(Input& input, const Arrival& arrival, Time latestAllowed,
                                           std::optional<Duration> expiry)
{
    SourceRunner& source = *input.runner;
    const StationId own = arrival.header.station;
    const auto drop = [&](std::string_view cause) {
        source.countDropped([&, name = own == unnamedStation ? "a new station" : inQuotes(source.stationName(own))] {
            return fmt::format("the update of {} at {}: {}", name, formatTime(arrival.time), cause);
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
    if (own >= input.ids.size()) {
        input.ids.resize(own + 1, maxStations);
    }
    StationId& station = input.ids[own];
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
    if (source.isLive() && !arrival.stampedHere && arrival.time < m_fleet.station(station).lastTime) {
        return drop("it is older than the station's last");
    }
    if (source.isLive() && expiry && elapsed(latestAllowed - furthestAhead, arrival.time) > *expiry &&
        !std::exchange(input.toldOfFastClock, true)) {
        source.note(
            fmt::format("the update of {} at {} is further ahead of this machine's clock than the expiry, so it "
                        "expires the other stations; set that sender's clock right",
                        inQuotes(source.stationName(own)), formatTime(arrival.time)));
    }
    return station;
}

} // namespace tidemark
