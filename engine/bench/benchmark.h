#pragma once

#include "engine/bench/measure.h"

#include <functional>
#include <optional>

namespace tidemark {

struct BenchRow {
    std::string workload;
    std::uint32_t stations = 0;
    std::string method;
    std::size_t batchSize = 0;
    Measurement measured;
    bool onGpu = false;
    /// Whether it is Tidemark's, and not a baseline.
    bool ours = false;
    /// The most at any time.
    std::uint32_t held = 0;
    double readingsPerUpdate = 0;
    /// Of Tidemark's index, on the device or the host.
    std::size_t memoryBytes = 0;
    /// Updates a second; 0 if the method ran flat out.
    double offered = 0;
    /// If a resident kernel was asked for: the share of the updates that it took.
    std::optional<double> residentShare = std::nullopt;
};

struct StageTimes {
    std::size_t batchSize = 0;
    TransferShares shares;
    /// The share of time lost to measuring them; it can be below 0 where it is lost in the noise.
    double cost = 0;
};

struct MethodSpec {
    std::string name;
    bool onGpu = false;
    /// Null for Tidemark's own, which the rest describes.
    CreateBaseline* baseline = nullptr;
    bool batched = false;
    BackendTuning tuning = {.cpuThreads = 1};
    /// The path of a kernel to run after every update, or empty.
    std::string predictor = {};
};

/// Every method that `backend` allows: all of them on CUDA, and otherwise those of the CPU.
std::vector<MethodSpec> methodsFor(const Backend& backend);

/// A workload with its right answers, on which any method can be tried.
class Trial {
public:
    explicit Trial(Workload workload, const Quantiles& quantiles = Quantiles::standard());

    const Workload& workload() const { return m_workload; }

    /// A method for batches takes its backend's full batch, unless a size is given.
    BenchRow flatOut(const MethodSpec& spec, Player::Seconds duration, int repeats = 5,
                     std::optional<std::size_t> batchSize = {});
    /// At rising rates, up to the first that the method cannot keep up with.
    std::vector<BenchRow> underLoad(const MethodSpec& spec, Player::Seconds durationEach);
    /// For a method of Tidemark's.
    StageTimes stageTimes(const MethodSpec& spec, std::size_t batchSize, Player::Seconds duration);

private:
    BenchRow rowFor(const MethodSpec& spec) const;

    Workload m_workload;
    Quantiles m_quantiles;
    Results m_expected;
    /// The baselines get their updates sorted for free; Tidemark sorts them on the clock.
    std::optional<Workload> m_presorted;
};

/// Measures the baselines, and lone updates and batches on one core and, if `backend` is CUDA, on the GPU.
void runBenchmark(const Backend& backend, const Workload& workload, std::chrono::duration<double> durationEach,
                  const std::function<void(const BenchRow&)>& onRow);

} // namespace tidemark
