#include "engine/analysis/checks/silence_watch.h"

#include <algorithm>
#include <functional>

namespace tidemark {
namespace {

constexpr std::uint64_t gapsToLearn = 5;
constexpr double gapLookback = 100;
constexpr double fleetGapLookback = 1000;

} // namespace

Duration SilenceWatch::heard(StationId id, Time now, Duration leastGap)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
    }
    Station& station = m_stations[id];
    const Duration gap = station.watched ? std::max(elapsed(station.lastHeard, now), Duration()) : Duration();
    if (gap > Duration()) {
        learn(station, toSeconds(std::max(gap, leastGap)));
    }
    station.lastHeard = now;
    station.watched = true;
    station.silent = false;
    station.postponed = false;
    station.due = dueTime(station, now);
    enqueue(id);
    return gap;
}

void SilenceWatch::postpone(StationId id, Time now)
{
    if (id < m_stations.size() && m_stations[id].watched) {
        Station& station = m_stations[id];
        station.silent = false;
        station.postponed = true;
        station.due = dueTime(station, now);
        enqueue(id);
    }
}

void SilenceWatch::restartAt(Time now)
{
    for (Station& station : m_stations) {
        station.lastHeard = now;
        station.due = station.watched && !station.silent ? dueTime(station, now) : Time::max();
    }
    requeue();
}

void SilenceWatch::learn(Station& station, double gap)
{
    // An outage says little about the usual gap, but a station that has slowed down for good must be learnt.
    if ((station.silent || station.postponed) && station.gaps.count > 0) {
        gap = std::min(gap, 10 * station.gaps.seconds);
    }
    station.gaps.add(gap, gapLookback);
    station.longestGap = std::max(station.longestGap, gap);
    m_fleetGaps.add(gap, fleetGapLookback);
}

Time SilenceWatch::dueTime(const Station& station, Time from) const
{
    if (!m_limit && station.gaps.count < gapsToLearn) {
        return Time::max();
    }
    // A few gaps give only a rough estimate, so the limit starts wider.
    const double factor = 10 + 50 / static_cast<double>(std::max<std::uint64_t>(station.gaps.count, 1));
    const std::chrono::duration<double> learnt(
        std::min(std::max(factor * station.gaps.seconds, 2 * station.longestGap), toSeconds(Duration::max() / 2)));
    const Duration limit = m_limit.value_or(std::max(m_shortest, std::chrono::ceil<Duration>(learnt)));
    return laterBy(from, limit);
}

void SilenceWatch::release(StationId id)
{
    if (id < m_stations.size()) {
        m_stations[id].watched = false;
        m_stations[id].silent = false;
        m_stations[id].due = Time::max();
    }
}

void SilenceWatch::enqueue(StationId id)
{
    Station& station = m_stations[id];
    if (station.due < station.queued) {
        station.queued = station.due;
        m_queue.emplace_back(station.due, id);
        std::ranges::push_heap(m_queue, std::greater());
    }
}

std::optional<SilenceWatch::Silence> SilenceWatch::nextOverdue(Time now)
{
    while (!m_queue.empty() && m_queue.front().first < now) {
        std::ranges::pop_heap(m_queue, std::greater());
        const auto [queued, id] = m_queue.back();
        m_queue.pop_back();
        Station& station = m_stations[id];
        if (station.queued != queued) {
            continue;
        }
        station.queued = Time::max();
        if (station.due == queued) {
            station.due = Time::max();
            station.silent = true;
            return Silence{id, station.lastHeard, queued};
        }
        enqueue(id);
    }
    return std::nullopt;
}

void SilenceWatch::renumber(const std::vector<StationId>& old)
{
    std::vector<Station> stations(old.size());
    std::ranges::transform(old, stations.begin(),
                           [this](StationId id) { return id < m_stations.size() ? m_stations[id] : Station(); });
    m_stations = std::move(stations);
    requeue();
}

void SilenceWatch::requeue()
{
    m_queue.clear();
    for (StationId id = 0; id < m_stations.size(); ++id) {
        m_stations[id].queued = Time::max();
        enqueue(id);
    }
}

} // namespace tidemark
