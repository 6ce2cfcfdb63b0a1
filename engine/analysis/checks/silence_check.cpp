#include "engine/analysis/checks/silence_check.h"

#include "engine/analysis/renumbered.h"
#include "engine/core/timing/rough_duration.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// A busy machine or network can delay a fast sender by this much.
constexpr std::chrono::seconds shortestLiveSilence{2};

} // namespace

SilenceCheck::SilenceCheck(const CheckSettings& settings)
    : m_isOn(settings.runs(Check::Silent)), m_givenLimit(settings.given[static_cast<std::size_t>(Check::Silent)]),
      m_dataWatch(settings.silent, {}), m_wallWatch(settings.silent, shortestLiveSilence)
{
}

SilenceCheck::Station& SilenceCheck::at(StationId id)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
    }
    return m_stations[id];
}

[[gnu::flatten]] void SilenceCheck::hear(StationId id, Time time, double median, const Reception& reception,
                                         const CheckedUpdate& checked)
{
    Station& station = at(id);
    const Duration gap = m_dataWatch.heard(id, reception.dataClock.value_or(time));
    station.lastMedian = median;
    station.wasLive = reception.dataClock.has_value();
    station.live = reception.arrival.has_value();
    if (reception.arrival) {
        takeIfLatest(id, station, *reception.arrival);
        hearLive(id, station, station.latest.heardAt, gap, checked.interval);
    } else {
        m_wallWatch.release(id);
    }
    station.hasRaisedFlag = checked.hasRaisedFlag;
    setFlaggedNow(station, checked.hasRaisedFlag);
    if (checked.hasAlerted) {
        countAsFlagged(station);
    }
}

/// An update that has waited at one source may come after a later one from another. Returns false for such an update.
bool SilenceCheck::takeIfLatest(StationId id, Station& station, const Arrival& arrival)
{
    if (arrival.heardAt < station.latest.heardAt) {
        return false;
    }
    if (arrival.source == station.latest.source && arrival.waited > station.latest.waited) {
        m_wallWatch.leaveOut(id, arrival.waited - station.latest.waited);
    }
    station.latest = arrival;
    return true;
}

/// Puts the silence off by the time that the station's source has waited in it. Returns false if none is left to
/// excuse.
bool SilenceCheck::excuse(const SilenceWatch::Silence& silence, Station& station, const WaitedBy& waitedBy)
{
    const Duration waited = waitedBy(station.latest.source) - station.latest.waited;
    if (waited <= Duration::zero()) {
        return false;
    }
    station.latest.heardAt += waited;
    station.latest.waited += waited;
    m_wallWatch.putOff(silence, waited);
    return true;
}

/// A backlog comes at once, so its pace is learnt from its times: from the station's own `interval`, since the data's
/// clock may be further on, and from `dataGap`, which includes its pauses. But where a station keeps real time, a pause
/// that took no listening time is one of Tidemark's.
void SilenceCheck::hearLive(StationId id, Station& station, Time heardAt, Duration dataGap, Duration interval)
{
    constexpr std::uint8_t reportsToKeepRealTime = 3;
    std::uint8_t& inRealTime = station.reportsInRealTime;
    if (inRealTime == reportsToKeepRealTime) {
        m_wallWatch.heard(id, heardAt, interval);
        return;
    }
    const Duration waited = m_wallWatch.heard(id, heardAt, std::max(dataGap, interval));
    inRealTime = interval > Duration() && waited >= interval / 2 ? inRealTime + 1 : 0;
}

void SilenceCheck::prefetch(StationId id) const
{
    constexpr std::size_t mostThatStayCached = 2048;
    if (m_stations.size() > mostThatStayCached && id < m_stations.size()) {
        __builtin_prefetch(&m_stations[id]);
        m_dataWatch.prefetch(id);
        m_wallWatch.prefetch(id);
    }
}

void SilenceCheck::withdraw(StationId id)
{
    m_dataWatch.release(id);
    m_wallWatch.release(id);
    at(id).hasRaisedFlag = false;
    setFlaggedNow(at(id), false);
}

void SilenceCheck::forget(StationId id)
{
    withdraw(id);
    m_flaggedAndForgotten += at(id).flagged ? 1 : 0;
    at(id) = {};
}

void SilenceCheck::expectAgain(StationId id, const Arrival& from, bool wasSilent)
{
    // The senders need a moment to find that Tidemark is back.
    constexpr std::chrono::seconds timeToReconnect{5};
    if (Station& station = at(id); station.wasLive) {
        station.live = true;
        station.latest = from;
        m_wallWatch.takeOver(id, m_dataWatch, from.heardAt + timeToReconnect, wasSilent);
        setFlaggedNow(station, station.hasRaisedFlag || isSilent(id));
    }
}

void SilenceCheck::noteHeard(StationId id, const LiveClocks& clocks, Instant arrived)
{
    if (id >= m_stations.size()) {
        return;
    }
    Station& station = m_stations[id];
    if (takeIfLatest(id, station, clocks.arrivalAt(station.latest.source, arrived))) {
        m_wallWatch.postpone(id, station.latest.heardAt);
        setFlaggedNow(station, station.hasRaisedFlag || isSilent(id));
    }
}

void SilenceCheck::countAsFlagged(Station& station)
{
    m_flagged += std::exchange(station.flagged, true) ? 0 : 1;
}

void SilenceCheck::setFlaggedNow(Station& station, bool flaggedNow)
{
    m_flaggedNow += static_cast<int>(flaggedNow) - static_cast<int>(std::exchange(station.flaggedNow, flaggedNow));
}

std::optional<SilenceWatch::Silence> SilenceCheck::nextSilence(Time now, bool byWallClock, const WaitedBy& waitedBy)
{
    SilenceWatch& watch = byWallClock ? m_wallWatch : m_dataWatch;
    for (auto silence = watch.nextOverdue(now); silence; silence = watch.nextOverdue(now)) {
        Station& station = at(silence->station);
        const bool recorded = station.wasLive && !station.live && m_silencesAreRecorded;
        if (station.live != byWallClock || !m_isOn || (byWallClock && excuse(*silence, station, waitedBy))) {
            continue;
        }
        setFlaggedNow(station, true);
        if (!recorded) {
            return silence;
        }
    }
    return std::nullopt;
}

Alert SilenceCheck::alertOf(const SilenceWatch::Silence& silence, std::string_view name, bool byWallClock) const
{
    const Duration length = elapsed(silence.lastHeard, silence.due);
    // The alert belongs on the data's time axis, however far the sender's clock is from this machine's.
    const Time time = byWallClock ? laterBy(m_dataWatch.lastHeard(silence.station), length) : silence.due;
    return {std::string(nameOf(Check::Silent)),
            false,
            fmt::format("{} has been silent for over {}", name, roughly(length)),
            {{time, std::string(name), m_stations[silence.station].lastMedian, static_cast<int>(Flag::Missing)}},
            m_givenLimit};
}

bool SilenceCheck::isSilent(StationId id) const
{
    return m_isOn && id < m_stations.size() && (m_stations[id].live ? m_wallWatch : m_dataWatch).isSilent(id);
}

Duration SilenceCheck::usualGap() const
{
    const double seconds = std::min(m_dataWatch.usualGap(), toSeconds(Duration::max() / 2));
    return std::chrono::ceil<Duration>(std::chrono::duration<double>(seconds));
}

void SilenceCheck::renumber(const std::vector<StationId>& old)
{
    m_stations = renumbered(std::move(m_stations), old);
    m_dataWatch.renumber(old);
    m_wallWatch.renumber(old);
    recount();
}

void SilenceCheck::recount()
{
    m_flagged = m_flaggedAndForgotten;
    m_flaggedNow = 0;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        Station& station = m_stations[id];
        station.flaggedNow = station.hasRaisedFlag || isSilent(id);
        m_flaggedNow += station.flaggedNow ? 1 : 0;
        m_flagged += station.flagged ? 1 : 0;
    }
}

} // namespace tidemark
