#include "engine/analysis/checks/silence_watch.h"

#include "engine/analysis/renumbered.h"

#include <algorithm>
#include <functional>

namespace tidemark {
namespace {

constexpr std::uint64_t gapsToLearn = 5;
constexpr double gapLookback = 100;
constexpr double fleetGapLookback = 1000;

/// As std::chrono::ceil, but without its branch, which cannot be predicted.
Duration roundedUp(double seconds)
{
    const double nanoseconds = seconds * 1e9;
    const auto whole = static_cast<Duration::rep>(nanoseconds);
    return Duration(whole + static_cast<Duration::rep>(static_cast<double>(whole) < nanoseconds));
}

} // namespace

Duration SilenceWatch::heard(StationId id, Time now, Duration leastGap)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
        m_queued.resize(id / groupSize + 1, Time::max());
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
    enqueue(id / groupSize, station.due);
    return gap;
}

void SilenceWatch::postpone(StationId id, Time now)
{
    if (id < m_stations.size() && m_stations[id].watched) {
        Station& station = m_stations[id];
        station.silent = false;
        station.postponed = true;
        station.due = dueTime(station, now);
        enqueue(id / groupSize, station.due);
    }
}

void SilenceWatch::putOff(const Silence& silence, Duration length)
{
    leaveOut(silence.station, length);
    Station& station = m_stations[silence.station];
    station.silent = false;
    station.due = laterBy(silence.due, length);
    enqueue(silence.station / groupSize, station.due);
}

void SilenceWatch::restartAt(Time now)
{
    for (Station& station : m_stations) {
        station.lastHeard = now;
        station.due = station.watched && !station.silent ? dueTime(station, now) : Time::max();
    }
    requeue();
}

void SilenceWatch::takeOver(StationId id, const SilenceWatch& other, Time from, bool isSilent)
{
    if (id >= other.m_stations.size() || !other.m_stations[id].watched) {
        return;
    }
    m_stations.resize(std::max<std::size_t>(m_stations.size(), id + 1));
    m_queued.resize(m_stations.size() / groupSize + 1, Time::max());
    Station& station = m_stations[id] = other.m_stations[id];
    station.lastHeard = from;
    station.postponed = true;
    station.silent = isSilent;
    station.due = isSilent ? Time::max() : dueTime(station, from);
    enqueue(id / groupSize, station.due);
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

void SilenceWatch::setOwnLimit(StationId id, Duration limit)
{
    m_ownLimits.resize(std::max<std::size_t>(m_ownLimits.size(), id + 1));
    m_ownLimits[id] = limit;
}

Time SilenceWatch::dueTime(const Station& station, Time from) const
{
    if (const auto id = static_cast<std::size_t>(&station - m_stations.data());
        id < m_ownLimits.size() && m_ownLimits[id] > Duration::zero()) {
        return laterBy(from, m_ownLimits[id]);
    }
    if (m_limit) {
        return laterBy(from, *m_limit);
    }
    if (station.gaps.count < gapsToLearn) {
        return Time::max();
    }
    // A few gaps give only a rough estimate, so the limit starts wider.
    const double factor = 10 + 50 / static_cast<double>(station.gaps.count);
    const double learnt = std::max(factor * station.gaps.seconds, 2 * station.longestGap);
    return laterBy(from, std::max(m_shortest, roundedUp(std::min(learnt, toSeconds(Duration::max() / 2)))));
}

void SilenceWatch::release(StationId id)
{
    if (id < m_stations.size()) {
        m_stations[id].watched = false;
        m_stations[id].silent = false;
        m_stations[id].due = Time::max();
    }
}

void SilenceWatch::enqueue(std::uint32_t group, Time due)
{
    if (due < m_queued[group]) {
        m_queued[group] = due;
        m_queue.emplace_back(due, group);
        std::ranges::push_heap(m_queue, std::greater());
    }
}

std::optional<SilenceWatch::Silence> SilenceWatch::nextOverdue(Time now)
{
    while (mayBeOverdue(now)) {
        const auto [queued, group] = m_queue.front();
        const auto first = m_stations.begin() + std::ptrdiff_t{group} * groupSize;
        const auto earliest = std::ranges::min_element(
            first, first + std::min<std::ptrdiff_t>(groupSize, m_stations.end() - first), {}, &Station::due);
        if (earliest->due == queued) {
            earliest->due = Time::max();
            earliest->silent = true;
            return Silence{static_cast<StationId>(earliest - m_stations.begin()), earliest->lastHeard, queued};
        }
        std::ranges::pop_heap(m_queue, std::greater());
        m_queue.pop_back();
        if (m_queued[group] == queued) {
            m_queued[group] = Time::max();
            enqueue(group, earliest->due);
        }
    }
    return std::nullopt;
}

void SilenceWatch::renumber(const std::vector<StationId>& old)
{
    m_stations = renumbered(std::move(m_stations), old);
    if (!m_ownLimits.empty()) {
        m_ownLimits = renumbered(std::move(m_ownLimits), old);
    }
    requeue();
}

void SilenceWatch::requeue()
{
    m_queue.clear();
    m_queued.assign(m_stations.size() / groupSize + 1, Time::max());
    for (StationId id = 0; id < m_stations.size(); ++id) {
        enqueue(id / groupSize, m_stations[id].due);
    }
}

} // namespace tidemark
