#pragma once

#include "engine/bench/bench_report.h"
#include "engine/bench/named_workloads.h"

#include <functional>

namespace tidemark {

/// What one run of the benchmark measures.
struct BenchPlan {
    /// The user's own data, which is measured first.
    std::optional<Workload> input;
    std::vector<WorkloadShape> workloads;
    Quantiles quantiles = Quantiles::standard();
    /// The largest size of each sweep; 0 leaves it out.
    std::uint32_t sweptStations = 0;
    std::uint32_t sweptReadings = 0;
    std::uint32_t sweptBatch = 0;
    /// The time for each method on a workload. A point of a curve gets less.
    Player::Seconds duration{1};
    /// The path of a predictor. If it is set, it is measured beside a few methods only.
    std::string predictor = {};
    /// If any are named, only these are measured, on every workload, and not under load.
    std::vector<std::string> methods = {};

    /// Every named workload that suits the backend, and all sweeps.
    static BenchPlan standard(const Backend& backend, bool quick);
};

/// Called before each task, with the number of tasks done so far and the title of the next.
using BenchProgress = std::function<void(std::size_t done, std::size_t total, const std::string& title)>;

BenchReport runSuite(const Backend& backend, const BenchPlan& plan, const BenchProgress& progress);

} // namespace tidemark
