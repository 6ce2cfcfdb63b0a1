#pragma once

#include "engine/bench/method.h"
#include "engine/core/clock.h"

#include <chrono>
#include <optional>

namespace tidemark {

struct Measurement {
    /// Over all repeats.
    double updatesPerSecond = 0;
    /// From handing a batch over to its results being on the host. Every update waits as long as its batch.
    double p50Us = 0;
    double p99Us = 0;
    double maxUs = 0;
    /// How many results were compared with the oracle's, including those of the warm-up, and how many differed.
    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;
    /// The rates of the slowest and the fastest repeat.
    double slowestRepeat = 0;
    double fastestRepeat = 0;
    /// As the method last reported them.
    TransferShares transfers = {};
    /// The longest time spent on deferred work after a round. It counts towards the rate, but not the latencies.
    double catchUpUs = 0;
    /// How many rows of a predictor's outputs were verified. Those that differed are among the wrong.
    std::uint64_t outputsChecked = 0;
};

/// No reading is infinite, so an answer that is left as this makes it cannot pass.
void markUnwritten(ReadingBuffer& answers);

/// Judges a predictor's outputs for the update of this number, which counts from 0. Gives nothing if it cannot tell.
using OutputCheck = std::function<std::optional<bool>(std::uint64_t update, std::span<const double> outputs)>;

/// Plays a workload's cycle to a method, and checks every result. Each call continues where the last one stopped.
class Player {
public:
    using Seconds = std::chrono::duration<double>;

    /// The arguments must outlive the player, and the method must not have been used yet.
    Player(Method& method, const Workload& workload, const Results& expected, const Clock& clock = systemClock());

    /// Only playFlatOut() applies it.
    void setOutputCheck(OutputCheck check) { m_outputCheck = std::move(check); }

    /// Batch after batch with no pause, in repeats whose time includes all work that the method defers.
    Measurement playFlatOut(std::size_t batchSize, Seconds duration, int repeats = 1);
    /// Updates fall due at a steady rate, and the method takes all that are waiting, up to a batch. Latency counts
    /// from when an update was due.
    Measurement playAtRate(double updatesPerSecond, std::size_t batchSize, Seconds duration);

private:
    std::span<const UpdateHeader> takeUpdates(std::size_t most);
    void verify(Results& results);
    void verifyOutputs(std::size_t updates, std::span<const double> outputs);

    Method& m_method;
    const Workload& m_workload;
    const Results& m_expected;
    const Clock& m_clock;
    /// The updates handed over so far, and those checked.
    std::uint64_t m_played = 0;
    std::uint64_t m_checked = 0;
    std::uint64_t m_wrong = 0;
    OutputCheck m_outputCheck;
    std::uint64_t m_outputsChecked = 0;
};

/// Warms the method up, then plays the workload's cycle to it, batch after batch, until `duration` has been timed.
Measurement measure(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize,
                    std::chrono::duration<double> duration, int repeats = 5, OutputCheck outputCheck = {});

} // namespace tidemark
