#pragma once

#include "engine/bench/channels/workload_series.h"
#include "engine/core/timing/latency_histogram.h"
#include "engine/fleet/applied_batch.h"

#include <condition_variable>
#include <mutex>

namespace tidemark {

/// Watches an engine that is sent a workload's start and then its cycles, by senders that each keep their stations'
/// updates in order. The order among the senders differs from run to run, and the oracle is too slow for all results,
/// so the log keeps the order and the results of stretches that are spread over the run. Any thread may use it.
class ResultLog final : public BatchObserver {
public:
    struct Verdict {
        /// Results compared with the oracle's.
        std::uint64_t checked = 0;
        /// Outputs of the predictor compared with the median of their row.
        std::uint64_t outputsChecked = 0;
        std::uint64_t wrong = 0;
    };

    /// The workload must outlive the log. The engine's predictor, if it has one, must be median.cu. An update
    /// of a series has two results, and counts as seen with the second.
    ResultLog(const Workload& workload, const Quantiles& quantiles, Numbering numbering = Numbering::Stations);

    void applied(const AppliedBatch& applied) override;

    /// Waits until this many updates have been seen. Returns false if ten seconds pass without one.
    bool waitFor(std::uint64_t updates);
    std::uint64_t seen() const;
    std::uint64_t batches() const;
    /// When the latest batch was seen.
    Instant lastSeen() const;

    /// From now on it times each update from its arrival until it is seen here. A stretch begins too.
    void startTiming();
    LatencySummary latency() const;

    /// `names` are the engine's stations, if it has one channel.
    Verdict check(const std::vector<std::string>& names) const;

private:
    /// A station within one channel. The log numbers them, and with one channel takes the engine's ids for that.
    struct Member {
        ChannelId channel = 0;
        /// Its station or series in the workload.
        StationId number = 0;
    };

    struct Stretch {
        /// How many updates each member had had before it.
        std::vector<std::uint64_t> before;
        std::vector<StationId> members = {};
        Results results = {};
        std::vector<double> outputs = {};
    };

    StationId memberOf(const AppliedBatch& applied, std::size_t step);
    void beginStretch();
    void keep(const AppliedBatch& applied, std::size_t first, std::size_t count);
    void checkOutputs(const AppliedBatch& applied);
    Workload workloadOf(const Stretch& stretch, ChannelId channel, std::span<const std::size_t> rows,
                        std::span<const Member> members) const;
    bool isRight(const Stretch& stretch, std::size_t row, const Results& expected, std::size_t expectedRow) const;

    const Workload& m_workload;
    Quantiles m_quantiles;
    std::size_t m_medianAt;
    std::size_t m_stretchLength;
    std::size_t m_stepsPerUpdate;
    /// The updates of each station or series in the workload's cycle.
    std::vector<std::vector<UpdateHeader>> m_cycleOf;

    mutable std::mutex m_mutex;
    std::condition_variable m_reached;
    /// Both count steps.
    std::uint64_t m_awaited = UINT64_MAX;
    std::uint64_t m_seen = 0;
    std::uint64_t m_batches = 0;
    Instant m_lastSeen;
    /// Both are empty with one channel. The second goes by the engine's channel and station.
    std::vector<Member> m_members;
    std::vector<std::vector<StationId>> m_memberOf;
    /// By member.
    std::vector<std::uint64_t> m_seenOf;
    std::vector<Stretch> m_stretches;
    std::uint64_t m_spacing;
    std::uint64_t m_nextStretch = 0;
    Verdict m_outputs;
    std::optional<LatencyHistogram> m_latencies;
};

} // namespace tidemark
