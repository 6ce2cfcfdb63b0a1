#pragma once

#include "engine/bench/channels/channel_workload.h"
#include "engine/bench/whole_job/whole_job.h"

#include <optional>

namespace tidemark {

struct BenchRow {
    std::string workload;
    std::uint32_t stations = 0;
    std::string method;
    std::size_t batchSize = 0;
    Measurement measured;
    bool onGpu = false;
    /// True for Tidemark's own methods, and false for the baselines.
    bool ours = false;
    /// The most readings held at any time.
    std::uint32_t held = 0;
    double readingsPerUpdate = 0;
    /// The footprint of Tidemark's index, on the device or the host.
    std::size_t memoryBytes = 0;
    /// The offered load in updates a second, or 0 if the method ran at full speed.
    double offered = 0;
    /// The share of the updates that the resident kernel applied, if it was enabled.
    std::optional<double> residentShare = std::nullopt;
    /// Of the readings that the method was given.
    Width width = Width::Narrow;
    /// For a wide method, its rate over that of its narrow twin on the same workload.
    std::optional<double> shareOfNarrow = std::nullopt;
    /// Whether it did more than the index's own job.
    bool predicts = false;
    std::optional<WholeJob> wholeJob = std::nullopt;
    /// How many channels the updates were spread over.
    std::uint32_t channels = 1;
    /// For a method with many channels, its rate over that of its twin with one.
    std::optional<double> shareOfOneChannel = std::nullopt;
};

struct StageTimes {
    std::size_t batchSize = 0;
    TransferShares shares;
    /// The share of time that measuring the stages costs. Noise can make it negative.
    double cost = 0;
};

/// What one of Tidemark's methods does for each update.
enum class Job { Index, Median, UsersPredictor, Whole };

struct MethodSpec {
    std::string name;
    bool onGpu = false;
    /// Null for Tidemark's own methods, which the fields below describe.
    CreateBaseline* baseline = nullptr;
    bool batched = false;
    BackendTuning tuning = {.cpuThreads = 1};
    Job job = Job::Index;
    /// The path of the user's predictor.
    std::string predictor = {};
    /// Set for a wide method, which is the method of this name on readings that need float64.
    std::string narrowTwin = {};
    /// Set for a method with channels, which is the method of this name with the updates spread over variables and
    /// groups.
    std::string oneChannelTwin = {};

    bool isWide() const { return !narrowTwin.empty(); }
    bool hasChannels() const { return !oneChannelTwin.empty(); }
    /// Whether it runs on this workload without being asked for by name.
    bool usuallyRunsOn(const std::string& workload) const;
};

/// Every method that `backend` allows: all of them on CUDA, and otherwise those of the CPU. Those of the user's
/// predictor are among them if its path is given.
std::vector<MethodSpec> methodsFor(const BackendInfo& backend, const std::string& predictor = {});
/// Of the methods on any machine.
std::vector<std::string> methodNames();

/// A workload with its right answers, on which any method can be tried.
class Trial {
public:
    explicit Trial(Workload workload, const Quantiles& quantiles = Quantiles::standard());

    const Workload& workload() const { return m_own.workload; }

    /// A batched method uses its backend's full batch, unless a size is given. A wide one needs a narrow workload.
    /// Throws PredictorError if the method is about a predictor that cannot run here.
    BenchRow flatOut(const MethodSpec& spec, Player::Seconds duration, int repeats = 5,
                     std::optional<std::size_t> batchSize = {});
    /// Offers rising rates, up to the first that the method cannot keep up with.
    std::vector<BenchRow> underLoad(const MethodSpec& spec, Player::Seconds durationEach);
    /// Only for Tidemark's own methods.
    StageTimes stageTimes(const MethodSpec& spec, std::size_t batchSize, Player::Seconds duration);

private:
    struct Case {
        Workload workload;
        Results expected;
    };

    Case caseOf(Workload workload) const;
    const Case& presorted();
    const Case& wideCase(const Backend& backend);
    OutputCheck medianCheck() const;
    OutputCheck loneOutputsCheck(const Backend& backend, const std::string& predictor, Player::Seconds duration) const;
    void measureChannels(const MethodSpec& spec, Player::Seconds duration, int repeats, BenchRow& row);
    BenchRow rowFor(const MethodSpec& spec) const;

    Quantiles m_quantiles;
    Case m_own;
    /// The baselines get each update already sorted, whereas Tidemark's times include the sorting.
    std::optional<Case> m_presorted;
    std::optional<Case> m_wide;
    std::optional<ChannelWorkload> m_channels;
};

} // namespace tidemark
