#pragma once

#include "backend.h"
#include "latency_histogram.h"
#include "recording_status.h"
#include "source_status.h"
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
};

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
    /// Names are sent once: these follow the first `stationsKept` of those sent before.
    std::vector<std::string> newStations;
    std::size_t stationsKept = 0;
    /// Why the engine has stopped, if it has.
    std::string error;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace tidemark
