#pragma once

#include "engine/core/backend_info.h"
#include "engine/core/timing/latency_histogram.h"
#include "engine/core/timing/timing_origin.h"

#include <array>
#include <span>

namespace tidemark {

inline constexpr std::array<const char*, 4> stageNames = {"queue", "upload", "compute", "download"};
inline constexpr std::size_t slowestKept = 10;

struct SlowUpdate {
    double latencyUs = 0;
    /// When its result was ready, in running time.
    double seconds = 0;
    Time time;
    std::string station;
    std::uint32_t readings = 0;
};

/// Keeps the `slowestKept` slowest updates, slowest first. Returns false if this one is not among them.
bool addIfSlow(std::vector<SlowUpdate>& slowest, const SlowUpdate& update);

/// How heavily the engine was loaded. Recordings do not store it.
struct Pressure {
    std::uint64_t batches = 0;
    /// Counted in updates.
    std::uint64_t largestBatch = 0;
    /// The most updates that waited in a source's queue when a batch was taken from it.
    std::uint64_t deepestQueue = 0;
    std::uint64_t deadlineMisses = 0;

    void add(const Pressure& other);
};

/// The updates answered in one stretch of running time.
struct TimingSample {
    double startSeconds = 0;
    double endSeconds = 0;
    LatencySummary latency;
    LatencyBins bins;
    /// Summed over the updates, in the order of stageNames. Together they are the sum of the latencies.
    std::array<double, stageNames.size()> stageUs = {};
    MemoryUse memory;
    std::vector<SlowUpdate> slowest;
    Pressure pressure = {};
    /// Empty if it has no updates. A recording does not store it.
    TimingOrigin origin = {};
};

/// Merges consecutive samples into one, which has the peak of their memory use.
TimingSample merged(std::span<const TimingSample> samples);

/// A run's samples in bounded memory: the latest stay as they are, and older ones are merged into wider ones.
class TimingLog {
public:
    /// This many of the latest samples are never merged.
    static constexpr std::size_t recentSamples = 700;

    void add(TimingSample sample);
    const std::vector<TimingSample>& samples() const { return m_samples; }

private:
    std::vector<TimingSample> m_samples;
};

/// What timing charts are drawn from.
struct TimingRun {
    std::string name;
    BackendInfo backend;
    std::string workload;
    std::vector<TimingSample> samples;
    /// The slowest updates of all samples together.
    std::vector<SlowUpdate> slowest;
    /// The rows of timings that a damaged recording has lost.
    std::uint64_t rowsLost = 0;
    /// Whether the samples start on the GPU and end on the CPU.
    bool cpuTookOver = false;

    std::string backendName() const { return cpuTookOver ? takenOverBackendName : backend.name(); }
    /// Keeps the samples that end within this span of running time, and names their workload and backend. Plots draw a
    /// sample at its end.
    void cut(double fromSeconds, double toSeconds);
};

} // namespace tidemark
