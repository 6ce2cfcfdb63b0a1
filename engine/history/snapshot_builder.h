#pragma once

#include "engine/history/channel_distributions.h"
#include "engine/history/channel_histories.h"
#include "engine/history/live_silence.h"
#include "engine/history/station_pager.h"

namespace tidemark {

/// The channel that snapshots are of, and the whole fleet's channel of its variable. They may be the same.
struct ShownChannel {
    HistoryChannel channel;
    const Fleet* fleet = nullptr;
    HistoryChannel whole = channel;
    const Fleet* wholeFleet = fleet;
};

/// What the first half of a snapshot leaves for the second.
struct SnapshotNotes {
    ShownChannel shown;
    /// One for each of the snapshot's traces, in the whole fleet.
    std::vector<WatchedStation> watched = {};
    /// The same stations' ids in the channel that is shown.
    std::vector<StationId> shownIds = {};
    std::shared_ptr<DistributionTimeline> distributions = nullptr;
    bool silenceChanged = false;
};

/// Keeps the history of all channels, which only the window needs, and copies it into snapshots.
///
/// It has two sides, which may be on different threads at once. The index's side is indexed(), the functions for
/// samples of the distribution, show(), beginSnapshot() and hasMoreToSend(). The output's side is applied(), list(),
/// finishSnapshot() and quantilesOf(). The other functions are for when no batch is in flight.
class SnapshotBuilder {
public:
    /// One channel never needs this much.
    static constexpr std::size_t usualMostBytes = std::size_t{256} << 20;

    /// While several channels' histories take more than `mostBytes`, all are thinned out.
    SnapshotBuilder(std::size_t quantiles, const Clock& clock, std::size_t mostBytes = usualMostBytes)
        : m_clock(clock), m_mostBytes(mostBytes), m_histories(quantiles)
    {
    }

    /// Call it as soon as the index has applied the steps. `dataClock` is the channel's after them.
    void indexed(ChannelId channel, std::span<const Step> steps, std::optional<Time> dataClock, Instant answered);
    /// Takes one channel's part of a batch, without its alerts.
    void applied(const HistoryChannel& channel, const AppliedBatch& applied) { m_histories.of(channel).add(applied); }
    /// For an alert between batches.
    void alerted(const Alert& alert);
    /// For an alert that changes no station's flags by itself.
    void list(const Alert& alert);
    /// `latencies` are those of the whole run, and `fleet` is the one that is shown.
    void sampled(TimingSample sample, LatencyBins latencies, const Fleet& fleet);
    /// Shortens a batch to the steps that may be applied before the distribution must be sampled again.
    std::span<const Step> untilNextSample(std::span<const Step> waiting)
    {
        return waiting.first(m_distributions.of(m_shown).stepsUntilSample(waiting));
    }
    bool wantsSample() { return m_distributions.of(m_shown).wantsSample(); }
    /// Samples the distributions that are due. Call it between batches.
    void sampleDistributions(const TakeDistributionOf& take);

    /// Switches the channel to the fleet `after`, whose index has these quantiles, and keeps the history that still
    /// applies.
    void replaceFleet(const HistoryChannel& channel, const Fleet& before, const Fleet& after, Readings quantiles);
    /// Call it when the channels' ids will be used again.
    void dropChannels();
    /// Call it when the fleet has closed the gaps among its ids: station i is the one that had the id `oldIds[i]`. They
    /// are in rising order, and the other stations were forgotten.
    void renumber(const HistoryChannel& channel, std::span<const StationId> oldIds);
    void checksChanged() { m_stationPager.fleetChanged(); }
    /// The next snapshots carry all stations' names and rows again.
    void resendStations() { m_stationPager.startOver(); }
    void dropAlerts();
    void watch(std::vector<std::string> names, std::vector<std::size_t> places);
    /// Call it before the first snapshot of another channel.
    void show(const ShownChannel& shown);

    const std::vector<TimingSample>& timings() const { return m_timings.samples(); }
    /// The memory that the plots over data time take, apart from those of vectors.
    std::size_t bytes() const { return m_histories.bytes() + m_distributions.bytes(); }
    /// Takes what the snapshot needs from the fleet, which is quick. The snapshot must have its sources already.
    SnapshotNotes beginSnapshot(const ShownChannel& shown, bool hasChecks, Snapshot& snapshot);
    /// Copies the plots. The later stages must have had just the batches that the index had when the snapshot was
    /// begun. `checks` are the shown channel's, and null if they are off.
    void finishSnapshot(const SnapshotNotes& notes, const StationChecks* checks, Snapshot& snapshot);
    std::shared_ptr<const Timeline> quantilesOf(const HistoryChannel& channel)
    {
        return m_histories.of(channel).sharedQuantiles(m_clock);
    }
    /// Whether some stations' names or rows did not fit in the last snapshot.
    bool hasMoreToSend() const { return m_stationPager.underWay(); }

private:
    bool isIdle() const { return m_clock.now() - m_lastBatch > std::chrono::milliseconds(150); }
    void addTraces(SnapshotNotes& notes, Snapshot& snapshot) const;
    void fillPerformance(Snapshot& snapshot) const;
    void keepWithinMemory();

    const Clock& m_clock;
    const std::size_t m_mostBytes;
    TimeBudget m_measuringMemory{{.share = 0.01, .longestPeriod = std::chrono::milliseconds(500)}};

    // The output's side.
    ChannelHistories m_histories;
    TimingLog m_timings;
    std::deque<Alert> m_newAlerts;
    bool m_alertsDropped = false;
    std::uint64_t m_revision = 0;
    /// The channel of the last snapshot, and the revisions of its history and of the whole fleet's.
    std::optional<std::tuple<ChannelId, std::uint64_t, std::uint64_t>> m_sent;

    // The index's side.
    ChannelId m_shown = 0;
    ChannelDistributions m_distributions;
    StationPager m_stationPager;
    LiveSilence m_liveSilence;
    /// The latest of the channels' clocks, and the channel that has it.
    std::optional<Time> m_latestClock;
    ChannelId m_latestChannel = 0;
    Silence m_silenceSent;
    std::vector<std::string> m_watched;
    std::vector<std::size_t> m_places;
    std::shared_ptr<const LatencyBins> m_latencies;
    Instant m_lastBatch;
    StaleStations m_stale;
    /// Counting stale stations walks the whole fleet, so a large fleet is counted less often.
    TimeBudget m_countingStale{{.share = 0.002, .longestPeriod = std::chrono::seconds(3)}};
};

} // namespace tidemark
