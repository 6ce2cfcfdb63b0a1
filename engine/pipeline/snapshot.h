#pragma once

#include "backend.h"
#include "latency_histogram.h"
#include "prediction_status.h"
#include "recording_status.h"
#include "source_status.h"
#include "station_checks.h"
#include "timeline.h"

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
};

/// One short stretch of real time.
struct PerformanceSample {
    /// Its end, since the engine started.
    double seconds = 0;
    LatencySummary latency;
    MemoryUse memory;
};

/// A station's updates: the lowest and highest reading, and as `last` their mean.
struct StationTrace {
    std::string name;
    Timeline timeline;
    /// Nothing if the checks are off.
    std::optional<Verdict> verdict = std::nullopt;
};

struct PredictionPlots {
    Timeline median;
    /// The forecast and its bounds, at the time that they are for.
    Timeline forecasts;
    /// One channel for each of the predictor's outputs.
    Timeline outputs;
};

/// The window keeps so many of the latest.
inline constexpr std::size_t mostAlertsShown = 5000;

/// All that the window shows, already reduced to about a screen's width. It is never changed once it is sent.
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
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace tidemark
