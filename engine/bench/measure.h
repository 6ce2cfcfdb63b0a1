#pragma once

#include "engine/bench/method.h"
#include "engine/core/clock.h"

#include <chrono>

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
};

/// Plays a workload's cycle to a method, and checks every result. Each call continues where the last one stopped.
class Player {
public:
    using Seconds = std::chrono::duration<double>;

    /// The arguments must outlive the player, and the method must not have been used yet.
    Player(Method& method, const Workload& workload, const Results& expected, const Clock& clock = systemClock());

    /// Batch after batch with no pause, in repeats whose time includes all work that the method defers.
    Measurement playFlatOut(std::size_t batchSize, Seconds duration, int repeats = 1);
    /// Updates fall due at a steady rate, and the method takes all that are waiting, up to a batch. Latency counts
    /// from when an update was due.
    Measurement playAtRate(double updatesPerSecond, std::size_t batchSize, Seconds duration);

private:
    std::span<const UpdateHeader> takeUpdates(std::size_t most);
    void verify(Results& results);

    Method& m_method;
    const Workload& m_workload;
    const Results& m_expected;
    const Clock& m_clock;
    /// The updates handed over so far, and those checked.
    std::uint64_t m_played = 0;
    std::uint64_t m_checked = 0;
    std::uint64_t m_wrong = 0;
};

/// Warms the method up, then plays the workload's cycle to it, batch after batch, until `duration` has been timed.
Measurement measure(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize,
                    std::chrono::duration<double> duration, int repeats = 5);

} // namespace tidemark
