#include "engine/history/snapshot_builder.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

namespace tidemark {

void SnapshotBuilder::indexed(ChannelId channel, std::span<const Step> steps, std::optional<Time> dataClock,
                              Instant answered)
{
    const bool restarts = std::ranges::any_of(steps, [](const Step& step) { return step.marks.restartsClock; });
    if (restarts) {
        m_liveSilence = {};
    }
    if (restarts || channel == m_latestChannel || dataClock > m_latestClock) {
        m_latestChannel = channel;
        m_latestClock = dataClock;
    }
    m_liveSilence.add(steps, m_latestClock, answered);
    m_distributions.add(channel, steps, dataClock);
    m_stationPager.fleetChanged();
    m_lastBatch = answered;
}

void SnapshotBuilder::alerted(const Alert& alert)
{
    list(alert);
    m_stationPager.fleetChanged(); // A station may have fallen silent.
}

void SnapshotBuilder::list(const Alert& alert)
{
    if (m_newAlerts.size() == mostAlertsListed) {
        m_newAlerts.pop_front();
    }
    m_newAlerts.push_back(alert);
}

void SnapshotBuilder::dropAlerts()
{
    m_newAlerts.clear();
    m_alertsDropped = true;
}

void SnapshotBuilder::sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet)
{
    if (sample.latency.count > 0) {
        m_latencies = std::make_shared<LatencyBins>(std::move(latencies));
    }
    m_timings.add(std::move(sample));
    if (m_histories.size() > 1) {
        m_measuringMemory.runIfDue(m_clock, [this] { keepWithinMemory(); });
    }
    m_countingStale.runIfDue(m_clock, [&] {
        const StaleStations before = std::exchange(m_stale, countStale(fleet, m_liveSilence.silence().dataTime));
        if (before.medianGap != m_stale.medianGap) {
            m_stationPager.fleetChanged();
        }
    });
}

void SnapshotBuilder::keepWithinMemory()
{
    constexpr std::size_t mostThinning = 512;
    // A distribution's timeline is new after a seek, and then has its full capacity.
    const std::size_t before = m_histories.thinning();
    m_distributions.setThinning(before, m_clock.now());
    while (m_histories.thinning() < mostThinning && bytes() > m_mostBytes) {
        m_histories.setThinning(2 * m_histories.thinning(), m_clock.now());
        m_distributions.setThinning(m_histories.thinning(), m_clock.now());
    }
    if (m_histories.thinning() > before) {
        malloc_trim(0); // The allocator would keep what has been freed, which may be several times the limit.
    }
}

void SnapshotBuilder::sampleDistributions(const TakeDistributionOf& take)
{
    m_distributions.sampleIfDue(m_shown, take, isIdle(), m_clock);
}

void SnapshotBuilder::replaceFleet(const HistoryChannel& channel, const Fleet& before, const Fleet& after,
                                   Readings quantiles)
{
    ChannelHistory& own = m_histories.of(channel);
    own.history.restore(before, after, quantiles, m_clock.now());
    own.clearPredictionsAndVectors();
    m_distributions.indexReplaced(channel.id, after.clock());
    if (channel.id == m_latestChannel) {
        m_latestClock = after.clock();
        m_liveSilence = m_latestClock ? m_liveSilence : LiveSilence();
    }
    if (channel.id == m_shown) {
        m_stale = countStale(after);
        m_stationPager.startOver();
    }
}

void SnapshotBuilder::dropChannels()
{
    m_histories.clear();
    m_distributions.clear();
    m_sent.reset();
    m_shown = m_latestChannel = 0;
}

void SnapshotBuilder::renumber(const HistoryChannel& channel, std::span<const StationId> oldIds)
{
    ChannelHistory& own = m_histories.of(channel);
    own.history.renumber(oldIds);
    if (own.vectors) {
        own.vectors->renumber(oldIds);
    }
    if (channel.id == m_shown) {
        m_stationPager.renumber(oldIds);
    }
}

void SnapshotBuilder::watch(std::vector<std::string> names, std::vector<std::size_t> places)
{
    m_watched = std::move(names);
    m_places = std::move(places);
    m_sent.reset();
}

void SnapshotBuilder::show(const ShownChannel& shown)
{
    if (std::exchange(m_shown, shown.channel.id) != shown.channel.id) {
        m_stale = countStale(*shown.fleet, m_liveSilence.silence().dataTime);
        m_stationPager.startOver();
    }
}

/// Adds a trace without data for each watched station that the channel has.
void SnapshotBuilder::addTraces(SnapshotNotes& notes, Snapshot& snapshot) const
{
    const Fleet& whole = *notes.shown.wholeFleet;
    snapshot.traces.reserve(m_watched.size());
    for (std::size_t at = 0; at < m_watched.size(); ++at) {
        const std::optional<StationId> shownId = notes.shown.fleet->names().find(m_watched[at]);
        const std::optional<StationId> id = whole.names().find(m_watched[at]);
        if (shownId && id && !whole.isForgotten(*id)) {
            notes.shownIds.push_back(*shownId);
            notes.watched.push_back({*id, whole.station(*id).trustedTime()});
            snapshot.traces.push_back({.name = m_watched[at],
                                       .timeline = {},
                                       .place = at < m_places.size() ? m_places[at] : at,
                                       .live = whole.station(*id).live});
        }
    }
}

SnapshotNotes SnapshotBuilder::beginSnapshot(const ShownChannel& shown, bool hasChecks, Snapshot& snapshot)
{
    m_liveSilence.measure(snapshot.sources, m_clock);
    snapshot.silence = m_liveSilence.silence();
    const bool silenceChanged = std::exchange(m_silenceSent, snapshot.silence) != snapshot.silence;
    if (silenceChanged && hasChecks) { // A silent station can be flagged without an alert of its own.
        m_stationPager.fleetChanged();
    }
    const DistributionHistory& distributions = m_distributions.of(shown.channel.id);
    snapshot.totals.staleStations = m_stale.count;
    snapshot.usualGap = m_stale.medianGap;
    snapshot.distribution = distributions.latest();
    snapshot.latencies = m_latencies;
    m_stationPager.fillNames(*shown.fleet, snapshot);
    m_stationPager.fillRows(*shown.fleet, hasChecks, m_stale, isIdle(), m_clock.now(), snapshot);
    SnapshotNotes notes{.shown = shown, .distributions = distributions.timeline(), .silenceChanged = silenceChanged};
    addTraces(notes, snapshot);
    return notes;
}

void SnapshotBuilder::fillPerformance(Snapshot& snapshot) const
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

void SnapshotBuilder::finishSnapshot(const SnapshotNotes& notes, const StationChecks* checks, Snapshot& snapshot)
{
    const ChannelHistory& own = m_histories.of(notes.shown.channel);
    ChannelHistory& whole = m_histories.of(notes.shown.whole);
    const std::tuple sent(notes.shown.channel.id, own.history.revision(), whole.history.revision());
    m_revision += std::exchange(m_sent, sent) != sent || notes.silenceChanged ? 1 : 0;
    snapshot.revision = m_revision;

    completeRows(notes.shown.fleet->readings(), checks, snapshot);
    for (std::size_t at = 0; checks != nullptr && at < notes.shownIds.size(); ++at) {
        snapshot.traces[at].verdict = checks->current(notes.shownIds[at]);
    }
    snapshot.distributions = notes.distributions->copy(m_clock);
    snapshot.fleet = own.history.copyQuantiles(m_clock.now());
    snapshot.predictionPlots = own.predictions.plots();

    const KeptReadings& readings = notes.shown.wholeFleet->readings();
    whole.history.watch(notes.watched, readings, m_clock.now());
    whole.history.fillTraces(notes.watched, snapshot);
    if (!whole.vectors) {
        whole.vectors = std::make_unique<VectorHistory>();
    }
    whole.vectors->fillSnapshot(notes.watched, readings, m_clock, snapshot);
    fillPerformance(snapshot);

    // Last, so that a fault above costs no alert.
    snapshot.alertsDropped = std::exchange(m_alertsDropped, false);
    snapshot.newAlerts.assign(std::move_iterator(m_newAlerts.begin()), std::move_iterator(m_newAlerts.end()));
    m_newAlerts.clear();
}

} // namespace tidemark
