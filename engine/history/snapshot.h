#pragma once

#include "engine/analysis/checks/station_checks.h"
#include "engine/analysis/prediction_status.h"
#include "engine/core/timing/latency_deadline.h"
#include "engine/core/timing/timing_log.h"
#include "engine/history/timeline.h"
#include "engine/history/waterfall.h"
#include "engine/index/backend_status.h"
#include "engine/index/distribution.h"
#include "engine/recording/recording_status.h"
#include "engine/sources/source_status.h"

namespace tidemark {

/// Since the engine started; sources that have been removed still count.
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
    /// Of the dropped updates, those of new stations that the cap on memory had no room for.
    std::uint64_t refused = 0;
};

/// One short stretch of real time.
struct PerformanceSample {
    /// Its end, since the engine started.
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
    /// Nothing if the checks are off.
    std::optional<Verdict> verdict = std::nullopt;
    /// As Engine::watch() gave it.
    std::size_t place = 0;
    /// Those that it holds, in the order they were sent. Never null in a snapshot.
    std::shared_ptr<const std::vector<float>> readings = nullptr;
    /// Of those; NaN if there are none.
    float median = 0;
    /// Whether it has been seen with more than one reading.
    bool hasVectors = false;
};

/// What the table of stations needs of each.
struct StationRow {
    Time firstTime;
    Time lastTime;
    /// How often its time has moved forward.
    std::uint64_t gaps = 0;
    std::uint32_t readings = 0;
    /// NaN if it holds none.
    float median = std::numeric_limits<float>::quiet_NaN();
    /// One bit for each Check that flags it now.
    std::uint32_t flags = 0;
};

/// The share of the engine's time that each task for the window may take, however large the fleet is.
inline constexpr double displayTaskShare = 0.005;

struct PredictionPlots {
    Timeline median;
    /// The forecast and its bounds, at the time that they are for.
    Timeline forecasts;
    /// One channel for each of the predictor's outputs.
    Timeline outputs;
};

/// The window keeps so many of the latest.
inline constexpr std::size_t mostAlertsShown = 5000;

/// All that the window shows, in a size that does not depend on the data. It is never changed once it is sent, and
/// its larger parts are shared with later snapshots for as long as they stay the same.
struct Snapshot {
    Totals totals;
    double updatesPerSecond = 0;
    std::optional<Duration> expiry;
    std::vector<SourceStatus> sources;
    /// The latest, which may be over.
    std::optional<RecordingStatus> recording;
    /// Differs from the last snapshot's if `fleet` or `traces` may.
    std::uint64_t revision = 0;
    /// One channel for each quantile, over the clock.
    Timeline fleet;
    std::vector<StationTrace> traces;
    std::vector<PerformanceSample> performance;
    PredictionStatus prediction;
    PredictionPlots predictionPlots;
    /// Those sent before are of sources that have gone.
    bool alertsDropped = false;
    /// Each is sent once.
    std::vector<Alert> newAlerts;
    /// Names are sent once: these follow the first `stationsKept` of those sent before.
    std::vector<std::string> newStations;
    std::size_t stationsKept = 0;
    /// Why the engine has stopped, if it has.
    std::string error;

    /// The stations from this id on. Successive snapshots go round the fleet for as long as it changes.
    std::size_t firstRow = 0;
    std::vector<StationRow> rows;
    /// Null before the first update.
    std::shared_ptr<const Distribution> distribution;
    /// One channel for each of some evenly spaced ranks, from the least reading to the greatest.
    std::shared_ptr<const Timeline> distributions;
    /// Of the last of the traces that has vectors, which this names; null if none has.
    std::shared_ptr<const Waterfall> waterfall;
    std::string waterfallStation;
    /// Of all updates, as `totals.latency` is.
    std::shared_ptr<const LatencyBins> latencies;
    BackendStatus backend;
    /// It only stands in for the first, which comes once the engine has started.
    bool starting = false;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace tidemark
