#pragma once

#include "method.h"

#include <chrono>
#include <functional>

namespace tidemark {

struct Measurement {
    double updatesPerSecond = 0;
    /// From handing a batch over to its results being on the host. Every update waits as long as its batch.
    double p50Us = 0;
    double p99Us = 0;
    double maxUs = 0;
    /// Results compared with the oracle's, those of the warm-up included, and how many differed.
    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;
};

struct BenchRow {
    std::string workload;
    std::uint32_t stations = 0;
    std::string method;
    std::size_t batchSize = 0;
    Measurement measured;
};

/// Warms the method up, then plays the workload's cycle to it, batch after batch, until `duration` has been timed.
Measurement measure(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize,
                    std::chrono::duration<double> duration);

/// Measures every method that `backend` allows: all of them on CUDA, and otherwise those of the CPU.
void runBenchmark(const Backend& backend, const Workload& workload, std::chrono::duration<double> durationEach,
                  const std::function<void(const BenchRow&)>& onRow);

} // namespace tidemark
