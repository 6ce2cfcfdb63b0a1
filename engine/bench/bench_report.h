#pragma once

#include "engine/bench/benchmark.h"
#include "engine/bench/floors.h"

namespace tidemark {

struct WorkloadRows {
    std::string name;
    std::string description;
    std::vector<BenchRow> rows;
    /// For the user's data, which need not be alike throughout: what makes the figures less telling.
    std::vector<std::string> caveats = {};
};

/// Uniform workloads that differ in one thing, from the smallest up.
struct Sweep {
    /// "stations", "readings" or "batch".
    std::string name;
    /// What is counted, such as "readings an update".
    std::string unit;
    std::vector<std::uint32_t> sizes;
    /// For each size.
    std::vector<std::vector<BenchRow>> rows;
};

struct BenchReport {
    BackendInfo backend;
    std::string processor;
    unsigned cores = 0;
    Floors floors;
    /// At least one, and none without rows.
    std::vector<WorkloadRows> workloads;
    /// On the first workload.
    std::vector<BenchRow> load;
    std::vector<StageTimes> stageTimes;
    std::vector<Sweep> sweeps;
    /// What was left out, and why.
    std::vector<std::string> omissions;

    std::uint64_t wrong() const;
};

/// Methods that did not get through the cycle, and updates that change nothing.
std::vector<std::string> caveatsOf(const Workload& workload, std::span<const BenchRow> rows);

/// Tidemark's best on one side, and null if it has no such row: by p50 for lone updates, by rate for batches.
/// The resident kernel has to be asked for, so it does not count.
const BenchRow* bestOf(std::span<const BenchRow> rows, bool onGpu, bool batched);
/// How many times faster the GPU is than the CPU; nothing unless both were measured.
std::optional<double> gpuAdvantage(std::span<const BenchRow> rows, bool batched);

/// The smallest size from which the GPU is the faster at every size measured; nothing if it loses the largest.
std::optional<std::uint32_t> breakEven(const Sweep& sweep, bool batched);

} // namespace tidemark
