#include "engine/history/snapshot_builder.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void SnapshotBuilder::indexed(std::span<const Step> steps, std::optional<Time> dataClock, Instant answered)
{
    if (std::ranges::any_of(steps, [](const Step& step) { return step.marks.restartsClock; })) {
        m_liveSilence = {};
    }
    m_liveSilence.add(steps, dataClock, answered);
    m_distributions.add(steps);
    m_stationPager.fleetChanged();
    m_lastBatch = answered;
}

void SnapshotBuilder::applied(const AppliedBatch& applied)
{
    std::size_t first = 0;
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        if (applied.steps[i].marks.restartsClock) {
            first = i;
            startPlotsOver();
        }
    }
    m_history.add(applied, first);
    m_predictions.add(applied, first);
    m_vectors.add(applied, first);
}

void SnapshotBuilder::startPlotsOver()
{
    m_history.startOver();
    m_predictions.clear();
    m_vectors.clear();
}

void SnapshotBuilder::alerted(const Alert& alert)
{
    m_predictions.add(alert);
    m_stationPager.fleetChanged(); // A station may have fallen silent.
}

void SnapshotBuilder::sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet)
{
    if (sample.latency.count > 0) {
        m_latencies = std::make_shared<LatencyBins>(std::move(latencies));
    }
    m_history.add(std::move(sample));
    m_countingStale.runIfDue(m_clock, [&] {
        const StaleStations before = std::exchange(m_stale, countStale(fleet, m_liveSilence.silence().dataTime));
        if (before.medianGap != m_stale.medianGap) {
            m_stationPager.fleetChanged();
        }
    });
}

void SnapshotBuilder::sampleDistribution(const TakeDistribution& take, const Fleet& fleet)
{
    m_distributions.sampleIfDue(take, fleet.clock(), isIdle(), m_clock);
}

void SnapshotBuilder::replaceFleet(const Fleet& before, const Fleet& after, Readings quantiles)
{
    m_history.restore(before, after, quantiles, m_clock.now());
    m_stale = countStale(after);
    m_predictions.clear();
    m_vectors.clear();
    m_stationPager.startOver();
    if (!after.clock()) {
        m_distributions = {};
        m_liveSilence = {};
    }
    m_distributions.indexReplaced();
}

void SnapshotBuilder::renumber(std::span<const StationId> oldIds)
{
    m_history.renumber(oldIds);
    m_vectors.renumber(oldIds);
    m_stationPager.renumber(oldIds);
}

void SnapshotBuilder::watch(std::vector<std::string> names, std::vector<std::size_t> places)
{
    m_watched = std::move(names);
    m_places = std::move(places);
    m_history.markChanged();
}

/// Adds a trace without data for each watched station that the fleet has, and returns those.
std::vector<WatchedStation> SnapshotBuilder::addTraces(const Fleet& fleet, Snapshot& snapshot) const
{
    std::vector<WatchedStation> watched;
    watched.reserve(m_watched.size());
    snapshot.traces.reserve(m_watched.size());
    for (std::size_t at = 0; at < m_watched.size(); ++at) {
        if (const std::optional<StationId> id = fleet.names().find(m_watched[at]); id && !fleet.isForgotten(*id)) {
            watched.push_back({*id, fleet.station(*id).trustedTime()});
            snapshot.traces.push_back({.name = m_watched[at],
                                       .timeline = {},
                                       .place = at < m_places.size() ? m_places[at] : at,
                                       .live = fleet.station(*id).live});
        }
    }
    return watched;
}

SnapshotNotes SnapshotBuilder::beginSnapshot(const Fleet& fleet, bool hasChecks, Snapshot& snapshot)
{
    m_liveSilence.measure(snapshot.sources, m_clock);
    snapshot.silence = m_liveSilence.silence();
    const bool silenceChanged = std::exchange(m_silenceSent, snapshot.silence) != snapshot.silence;
    if (silenceChanged && hasChecks) { // A silent station can be flagged without an alert of its own.
        m_stationPager.fleetChanged();
    }
    snapshot.totals.staleStations = m_stale.count;
    snapshot.usualGap = m_stale.medianGap;
    snapshot.distribution = m_distributions.latest();
    snapshot.latencies = m_latencies;
    m_stationPager.fillNames(fleet, snapshot);
    m_stationPager.fillRows(fleet, hasChecks, m_stale, isIdle(), m_clock.now(), snapshot);
    return {addTraces(fleet, snapshot), fleet.clock(), m_distributions.timeline(), silenceChanged};
}

void SnapshotBuilder::finishSnapshot(const SnapshotNotes& notes, const KeptReadings& readings,
                                     const StationChecks* checks, Snapshot& snapshot)
{
    if (notes.silenceChanged) {
        m_history.markChanged();
    }
    completeRows(readings, checks, snapshot);
    for (std::size_t at = 0; checks != nullptr && at < notes.watched.size(); ++at) {
        snapshot.traces[at].verdict = checks->current(notes.watched[at].id);
    }
    snapshot.distributions = notes.distributions->copy(m_clock);
    m_history.watch(notes.watched, readings, m_clock.now());
    m_history.fillSnapshot(notes.watched, notes.dataClock, m_clock.now(), snapshot);
    m_vectors.fillSnapshot(notes.watched, readings, m_clock, snapshot);
    m_predictions.fillSnapshot(snapshot); // Last, so that a fault above costs no alert.
}

} // namespace tidemark
