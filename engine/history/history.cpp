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

/// Stations that report at the same rate would all fill their traces, and stop to thin them out, in the same instant.
/// Differing capacities spread that work.
std::size_t bucketsUnwatched(StationId id)
{
    return id < stationsWatchedAtFirst ? watchedBuckets : traceBuckets - id % (traceBuckets / 4);
}

std::vector<Timeline> emptyTraces()
{
    std::vector<Timeline> traces;
    traces.reserve(History::stationsAlwaysTraced);
    for (StationId id = 0; id < History::stationsAlwaysTraced; ++id) {
        traces.emplace_back(1, bucketsUnwatched(id));
    }
    return traces;
}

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

History::History(std::size_t quantiles) : m_fleet(quantiles, fleetBuckets), m_traces(emptyTraces()) {}

Timeline* History::traceOf(StationId station)
{
    if (station < stationsAlwaysTraced) {
        return &m_traces[station];
    }
    const auto watched = m_watchedTraces.find(station);
    return watched == m_watchedTraces.end() ? nullptr : &watched->second;
}

void History::add(const AppliedBatch& applied, std::size_t first)
{
    if (applied.steps.empty()) {
        return;
    }
    ++m_revision;
    const Readings last = applied.results.quantiles(applied.steps.size() - 1);
    m_afterSilentStep.assign(applied.steps.back().isUpdate() ? Readings() : last);
    m_rows.clear();
    for (std::size_t i = first; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        if (!step.isUpdateOrWarmUp()) {
            continue;
        }
        m_rows.emplace_back(step.clock, applied.results.quantiles(i));
        if (Timeline* const trace = traceOf(applied.batch.updates[i].station)) {
            addToTrace(*trace, step.trustedTime(), step.summary, applied.answered);
        }
    }
    m_fleet.addRows(m_rows, applied.answered);
}

void History::restore(const Fleet& before, const Fleet& after, Readings quantiles, Instant now)
{
    std::vector<Timeline> traces = emptyTraces();
    for (StationId id = 0; id < std::min<std::size_t>(after.names().size(), stationsAlwaysTraced); ++id) {
        const std::optional<StationId> old = before.names().find(after.names()[id]);
        if (old && traceOf(*old) != nullptr && before.station(*old).lastTime == after.station(id).lastTime) {
            traces[id] = std::move(*traceOf(*old));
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
        m_fleet = Timeline(m_fleet.channels(), fleetBuckets);
    }
}

void History::startOver()
{
    m_fleet = Timeline(m_fleet.channels(), fleetBuckets);
    m_traces = emptyTraces();
    m_watchedTraces.clear();
    m_enlarged.clear();
}

void History::renumber(std::span<const StationId> oldIds)
{
    std::vector<Timeline> traces = emptyTraces();
    m_enlarged.clear();
    for (StationId id = 0; id < std::min<std::size_t>(oldIds.size(), stationsAlwaysTraced); ++id) {
        if (Timeline* const old = traceOf(oldIds[id])) {
            traces[id] = std::move(*old);
        }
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

void History::fillPerformance(Snapshot& snapshot) const
{
    double updates = 0;
    double seconds = 0;
    snapshot.performance.reserve(timings().size());
    for (const TimingSample& sample : timings()) {
        snapshot.performance.push_back(
            {sample.endSeconds, sample.latency, sample.memory, sample.stageUs, sample.pressure});
        if (sample.endSeconds > timings().back().endSeconds - 1) {
            updates += static_cast<double>(sample.latency.count);
            seconds += sample.endSeconds - sample.startSeconds;
        }
    }
    snapshot.updatesPerSecond = seconds > 0 ? updates / seconds : 0;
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
            id < stationsAlwaysTraced ? m_traces[id] : m_watchedTraces.try_emplace(id, 1, watchedBuckets).first->second;
        if (trace.capacity() < watchedBuckets) {
            trace.setCapacity(watchedBuckets, now);
            m_enlarged.push_back(id);
        }
        if (trace.buckets().empty()) {
            addToTrace(trace, trustedTime, summaryOf(readings.of(id)), now);
        }
    }
}

void History::fillSnapshot(std::span<const WatchedStation> watched, std::optional<Time> dataClock, Instant now,
                           Snapshot& snapshot)
{
    snapshot.revision = m_revision;
    snapshot.fleet = m_fleet;
    if (!m_afterSilentStep.empty()) {
        addQuantiles(snapshot.fleet, *dataClock, m_afterSilentStep, now);
    }
    for (std::size_t at = 0; at < watched.size(); ++at) {
        snapshot.traces[at].timeline = *traceOf(watched[at].id);
    }
    fillPerformance(snapshot);
}

} // namespace tidemark
