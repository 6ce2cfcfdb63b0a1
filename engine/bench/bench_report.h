#pragma once

#include "engine/bench/benchmark.h"
#include "engine/bench/floors.h"

namespace tidemark {

struct WorkloadRows {
    std::string name;
    std::string description;
    std::vector<BenchRow> rows;
    /// Reasons to distrust the figures. Only the user's own data, which may vary from start to end, has any.
    std::vector<std::string> caveats = {};
};

/// Uniform workloads that differ in one parameter, in ascending order of that parameter.
struct Sweep {
    /// "stations", "readings" or "batch".
    std::string name;
    /// What is counted, such as "readings an update".
    std::string unit;
    std::vector<std::uint32_t> sizes;
    /// One list of rows for each size.
    std::vector<std::vector<BenchRow>> rows;
};

struct BenchReport {
    BackendInfo backend;
    std::string processor;
    unsigned cores = 0;
    Floors floors;
    /// There is at least one workload, and each has rows.
    std::vector<WorkloadRows> workloads;
    /// Latency against offered load, measured on the first workload.
    std::vector<BenchRow> load;
    std::vector<StageTimes> stageTimes;
    std::vector<Sweep> sweeps;
    /// What was left out, and why.
    std::vector<std::string> omissions;

    std::uint64_t wrong() const;
};

/// Warns of methods that did not finish the cycle, of baselines that had rounded readings, and of a cycle whose updates
/// mostly change nothing.
std::vector<std::string> caveatsOf(const Workload& workload, std::span<const BenchRow> rows);

/// Tidemark's best row on the GPU or on the CPU, or null if there is none. Lone updates are compared by p50, and
/// batches by rate. The resident kernel does not count, since it is off by default, and neither do the wide methods,
/// those that predict, or those with many channels.
const BenchRow* bestOf(std::span<const BenchRow> rows, bool onGpu, bool batched);
/// How many times faster the GPU is than the CPU; nothing unless both were measured.
std::optional<double> gpuAdvantage(std::span<const BenchRow> rows, bool batched);

/// The smallest size from which the GPU is the faster at every size measured; nothing if it loses the largest.
std::optional<std::uint32_t> breakEven(const Sweep& sweep, bool batched);

} // namespace tidemark
