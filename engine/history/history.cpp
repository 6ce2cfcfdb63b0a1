#include "engine/history/history.h"
#include "engine/fleet/reading_summary.h"
#include "engine/history/renumbering.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Several buckets for each pixel, so that there is more to see on zooming in.
constexpr std::size_t fleetBuckets = 6000;
constexpr std::size_t watchedBuckets = 4000;
constexpr std::size_t traceBuckets = 500;

/// The window watches the first few stations until the user picks others.
constexpr StationId stationsWatchedAtFirst = 4;

void addToTrace(Timeline& trace, Time time, const ReadingSummary& summary, Instant now)
{
    const Timeline::Sample sample{summary.low, summary.high, summary.mean};
    trace.add(time, {&sample, 1}, now);
}

void addQuantiles(Timeline& fleet, Time clock, Readings quantiles, Instant now)
{
    const Timeline::Row row{clock, quantiles};
    fleet.addRows({&row, 1}, now);
}

} // namespace

History::History(std::size_t quantiles, bool keepsTraces) : m_keepsTraces(keepsTraces), m_fleet(quantiles, fleetBuckets)
{
}

/// Stations that report at the same rate would all fill their traces, and stop to thin them out, in the same instant.
/// Differing capacities spread that work.
std::size_t History::bucketsUnwatched(StationId id) const
{
    return thinned(id < stationsWatchedAtFirst ? watchedBuckets : traceBuckets - id % (traceBuckets / 4), m_thinning);
}

Timeline* History::findTrace(StationId station)
{
    if (station < m_traces.size()) {
        return &m_traces[station];
    }
    const auto watched = m_watchedTraces.find(station);
    return watched == m_watchedTraces.end() ? nullptr : &watched->second;
}

Timeline* History::traceOf(StationId station)
{
    while (station < stationsAlwaysTraced && m_traces.size() <= station) {
        m_traces.emplace_back(1, bucketsUnwatched(static_cast<StationId>(m_traces.size())));
    }
    return findTrace(station);
}

void History::add(const AppliedBatch& applied, std::size_t first)
{
    if (applied.steps.empty()) {
        return;
    }
    ++m_revision;
    const Readings last = applied.results.quantiles(applied.steps.size() - 1);
    m_afterSilentStep.assign(applied.steps.back().isUpdate() ? Readings() : last);
    m_silentStepClock = applied.steps.back().clock;
    m_rows.clear();
    for (std::size_t i = first; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        if (!step.isUpdateOrWarmUp()) {
            continue;
        }
        m_rows.emplace_back(step.clock, applied.results.quantiles(i));
        if (Timeline* const trace = m_keepsTraces ? traceOf(applied.batch.updates[i].station) : nullptr) {
            addToTrace(*trace, step.trustedTime(), step.summary, applied.answered);
        }
    }
    m_fleet.addRows(m_rows, applied.answered);
}

void History::restore(const Fleet& before, const Fleet& after, Readings quantiles, Instant now)
{
    std::vector<Timeline> traces;
    for (StationId id = 0; m_keepsTraces && id < std::min<std::size_t>(after.names().size(), stationsAlwaysTraced);
         ++id) {
        traces.emplace_back(1, bucketsUnwatched(id));
        const std::optional<StationId> old = before.names().find(after.names()[id]);
        if (old && findTrace(*old) != nullptr && before.station(*old).lastTime == after.station(id).lastTime) {
            traces[id] = std::move(*findTrace(*old));
            traces[id].setCapacity(bucketsUnwatched(id), now);
        }
    }
    m_traces = std::move(traces);
    m_watchedTraces.clear();
    m_enlarged.clear();
    m_afterSilentStep.clear();
    ++m_revision;
    if (after.clock()) {
        addQuantiles(m_fleet, *after.clock(), quantiles, now);
    } else {
        m_fleet = Timeline(m_fleet.channels(), m_fleet.capacity());
    }
}

void History::startOver()
{
    m_fleet = Timeline(m_fleet.channels(), m_fleet.capacity());
    m_traces.clear();
    m_watchedTraces.clear();
    m_enlarged.clear();
}

void History::renumber(std::span<const StationId> oldIds)
{
    std::vector<Timeline> traces;
    m_enlarged.clear();
    for (StationId id = 0; m_keepsTraces && id < std::min<std::size_t>(oldIds.size(), stationsAlwaysTraced); ++id) {
        Timeline* const old = findTrace(oldIds[id]);
        traces.push_back(old != nullptr ? std::move(*old) : Timeline(1, bucketsUnwatched(id)));
        if (traces[id].capacity() == watchedBuckets) {
            m_enlarged.push_back(id);
        }
    }
    std::map<StationId, Timeline> watchedTraces;
    for (auto& [old, trace] : m_watchedTraces) {
        if (const std::optional<StationId> id = newIdOf(old, oldIds); id && *id >= stationsAlwaysTraced) {
            watchedTraces.emplace(*id, std::move(trace));
        }
    }
    m_traces = std::move(traces);
    m_watchedTraces = std::move(watchedTraces);
    ++m_revision;
}

void History::setThinning(std::size_t thinning, Instant now)
{
    m_thinning = thinning;
    // There are few whole fleets, and they are looked at most.
    constexpr std::size_t favourOfWholeFleets = 16;
    const std::size_t own = m_keepsTraces ? std::max<std::size_t>(thinning / favourOfWholeFleets, 1) : thinning;
    m_fleet.setCapacity(thinned(fleetBuckets, own), now);
    for (StationId id = 0; id < m_traces.size(); ++id) {
        if (std::ranges::count(m_enlarged, id) == 0) {
            m_traces[id].setCapacity(bucketsUnwatched(id), now);
        }
    }
    ++m_revision;
}

std::size_t History::bytes() const
{
    std::size_t all = m_fleet.bytes();
    for (const Timeline& trace : m_traces) {
        all += trace.bytes();
    }
    return all;
}

void History::watch(std::span<const WatchedStation> watched, const KeptReadings& readings, Instant now)
{
    const auto isUnwatched = [&](StationId id) { return std::ranges::count(watched, id, &WatchedStation::id) == 0; };
    std::erase_if(m_watchedTraces, [&](const auto& trace) { return isUnwatched(trace.first); });
    for (const StationId id : m_enlarged) {
        if (isUnwatched(id)) {
            m_traces[id].setCapacity(bucketsUnwatched(id), now);
        }
    }
    std::erase_if(m_enlarged, isUnwatched);

    for (const auto& [id, trustedTime] : watched) {
        Timeline& trace =
            id < stationsAlwaysTraced ? *traceOf(id) : m_watchedTraces.try_emplace(id, 1, watchedBuckets).first->second;
        if (trace.capacity() < watchedBuckets) {
            trace.setCapacity(watchedBuckets, now);
            m_enlarged.push_back(id);
        }
        if (trace.buckets().empty()) {
            addToTrace(trace, trustedTime, summaryOf(readings.of(id)), now);
        }
    }
}

void History::fillTraces(std::span<const WatchedStation> watched, Snapshot& snapshot)
{
    for (std::size_t at = 0; at < watched.size(); ++at) {
        snapshot.traces[at].timeline = *findTrace(watched[at].id);
    }
}

Timeline History::copyQuantiles(Instant now) const
{
    Timeline copy = m_fleet;
    if (!m_afterSilentStep.empty()) {
        addQuantiles(copy, m_silentStepClock, m_afterSilentStep, now);
    }
    return copy;
}

} // namespace tidemark
