#pragma once

#include "engine/analysis/alerts/alarm.h"
#include "engine/analysis/checks/station_checks.h"
#include "engine/analysis/prediction_status.h"
#include "engine/core/series/channel_name.h"
#include "engine/core/series/location.h"
#include "engine/core/timing/latency_deadline.h"
#include "engine/core/timing/timing_log.h"
#include "engine/history/timeline.h"
#include "engine/history/waterfall.h"
#include "engine/index/backend_status.h"
#include "engine/index/distribution.h"
#include "engine/recording/recording_status.h"
#include "engine/sources/source_status.h"

namespace tidemark {

/// Figures since the engine started. Sources that have been removed still count.
struct Totals {
    std::uint64_t updates = 0;
    Losses losses;
    LatencySummary latency;
    double seconds = 0;
    std::uint32_t stations = 0;
    std::uint32_t stationsHolding = 0;
    std::uint32_t staleStations = 0;
    std::uint32_t readingsHeld = 0;
    std::optional<Time> clock;
    /// Once the sources have stopped, this is updates + skipped + dropped.
    std::uint64_t received = 0;
    std::optional<LatencyDeadline> deadline = std::nullopt;
    /// How many of the dropped updates came from new stations that did not fit under the memory cap.
    std::uint64_t refused = 0;
};

/// The engine's performance over one short stretch of real time.
struct PerformanceSample {
    /// The end of the stretch, counted from the engine's start.
    double seconds = 0;
    LatencySummary latency;
    MemoryUse memory;
    /// Summed over the updates, in the order of stageNames.
    std::array<double, stageNames.size()> stageUs = {};
    Pressure pressure = {};
};

/// A station's updates: the lowest and highest reading, and as `last` their mean.
struct StationTrace {
    std::string name;
    Timeline timeline;
    /// Empty if the checks are off.
    std::optional<Verdict> verdict = std::nullopt;
    /// The place that Engine::watch() gave for this station.
    std::size_t place = 0;
    /// The station's current readings, in the order they were sent. Never null in a snapshot.
    std::shared_ptr<const ReadingBuffer> readings = nullptr;
    /// The median of those readings, or NaN if there are none.
    double median = 0;
    /// Whether the station has sent an update with more than one reading.
    bool hasVectors = false;
    /// Whether its last update came from a live source.
    bool live = false;
    /// Empty unless it holds readings and has a forecast.
    std::optional<StationOutlook> outlook = std::nullopt;
};

/// One row of the window's table of stations.
struct StationRow {
    /// The time of its last update by the data's clock, and by its own.
    Time lastTime = {};
    Time ownTime = {};
    /// How often the station's time has moved forward.
    std::uint64_t gaps = 0;
    /// In seconds. See StaleStations::usualGapOf.
    double usualGap = std::numeric_limits<double>::infinity();
    std::uint32_t readings = 0;
    /// NaN if the station holds no readings.
    double median = std::numeric_limits<double>::quiet_NaN();
    /// One bit for each Check that flags the station now.
    std::uint32_t flags = 0;
    /// The fleet has forgotten the station, which only keeps its id for a while.
    bool forgotten = false;
    /// The last that an update gave.
    std::optional<Location> location = std::nullopt;
};

/// How long the live sources have sent nothing, in whole seconds.
struct Silence {
    Duration realTime{};
    /// How far the data's clock would have moved meanwhile.
    Duration dataTime{};

    bool operator==(const Silence&) const = default;
};

/// The share of the engine's time that each task for the window may take, however large the fleet is.
inline constexpr double displayTaskShare = 0.005;

struct PredictionPlots {
    Timeline median;
    /// The forecast and its bounds, placed at the time that they predict.
    Timeline forecasts;
    /// One channel for each of the predictor's outputs.
    Timeline outputs;
};

/// The variables and groups that have stations.
struct ChannelList {
    /// In order of first appearance. One may have no name.
    std::vector<std::string> variables;
    /// In order of their names.
    std::vector<std::string> groups;

    bool operator==(const ChannelList&) const = default;
};

/// The quantiles of one of the channels that are shown side by side.
struct ChannelPlot {
    ChannelName channel;
    /// Never null in a snapshot. It is another object whenever it may have changed.
    std::shared_ptr<const Timeline> fleet;
};

/// All that the window shows, in a size that does not depend on the data. It is never changed once it is sent, and
/// its larger parts are shared with later snapshots for as long as they stay the same.
struct Snapshot {
    /// The channel that the stations, their counts, the plots over data time and the forecast are of.
    ChannelName channel;
    /// Never null. It is another object whenever it has changed.
    std::shared_ptr<const ChannelList> channels = std::make_shared<ChannelList>();
    std::vector<ChannelPlot> sideBySide;
    Totals totals;
    double updatesPerSecond = 0;
    Silence silence;
    /// See StaleStations::medianGap.
    double usualGap = std::numeric_limits<double>::infinity();
    /// The one in effect, which may be a preset's.
    std::optional<Duration> expiry;
    std::vector<SourceStatus> sources;
    /// The latest recording, which may have ended.
    std::optional<RecordingStatus> recording;
    /// Changes whenever `fleet`, `traces` or `silence` may have changed.
    std::uint64_t revision = 0;
    /// One channel for each quantile, over the data's clock.
    Timeline fleet;
    std::vector<StationTrace> traces;
    std::vector<PerformanceSample> performance;
    PredictionStatus prediction;
    PredictionPlots predictionPlots;
    /// The window must forget the alerts sent before, since their source has been removed or restarted.
    bool alertsDropped = false;
    /// Each alert is in one snapshot only.
    std::vector<Alert> newAlerts;
    /// Never null. It is another object whenever it has changed.
    std::shared_ptr<const AlarmList> alarms = std::make_shared<AlarmList>();
    /// Each name is sent once. The window keeps the first `stationsKept` names that it has, and appends these.
    std::vector<std::string> newStations;
    std::size_t stationsKept = 0;
    /// It then removes the names at these places, which are in rising order. The stations after them move up.
    std::vector<StationId> forgottenStations;
    /// Why the engine has stopped, if it has.
    std::string error;

    /// `rows` holds the stations from this id on. Successive snapshots page through the fleet while it changes.
    std::size_t firstRow = 0;
    std::vector<StationRow> rows;
    /// The group of each of those stations. It is empty if the run has no groups.
    std::vector<std::string> rowGroups;
    /// Null before the first update.
    std::shared_ptr<const Distribution> distribution;
    /// One channel for each of some evenly spaced ranks, from the least reading to the greatest.
    std::shared_ptr<const Timeline> distributions;
    /// The vectors of the last station in `traces` that has any, and its name. Null if none has vectors.
    std::shared_ptr<const Waterfall> waterfall;
    std::string waterfallStation;
    /// The histogram behind `totals.latency`, which covers all updates.
    std::shared_ptr<const LatencyBins> latencies;
    BackendStatus backend;
    /// Marks a placeholder that the window shows until the engine has started and sent a real snapshot.
    bool starting = false;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace tidemark
