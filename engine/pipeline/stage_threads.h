#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace tidemark {

/// Takes numbered items through a row of stages. A stage has one item at a time, in their order, so different stages
/// can have different items at once. There is a thread for each stage, but any of them runs any stage: a single item
/// goes all the way on one thread, without a hand-over.
///
/// A stage that throws takes no more items. One thread, the owner, adds items and waits for them.
class StageThreads {
public:
    /// Takes the item's number, which counts from 0.
    using Stage = std::function<void(std::uint64_t)>;

    /// `onProgress` is called when one of these threads has finished an item, or has met a fault.
    explicit StageThreads(std::vector<Stage> stages, std::function<void()> onProgress = {});

    /// Adds the next item, and returns at once.
    void start();
    /// Adds the next item, and is then like finish(). No other thread is woken for it.
    void runHere();
    /// Helps with the work, and returns when no stage has any left.
    void finish();
    /// Returns when this many items have been through all stages, or after a fault.
    void waitUntilFinished(std::uint64_t items);

    std::uint64_t finished() const;
    /// Throws what the first stage to fail has thrown, if one has.
    void rethrowFault() const;

private:
    struct Progress {
        std::uint64_t done = 0;
        bool busy = false;
        bool failed = false;
    };
    using Lock = std::unique_lock<std::mutex>;

    void work(const std::stop_token& stop);
    void finish(Lock& lock);
    bool canRun(std::size_t stage) const;
    std::optional<std::size_t> lastThatCanRun() const;
    void runFrom(std::size_t stage, Lock& lock, bool asOwner);

    const std::vector<Stage> m_stages;
    const std::function<void()> m_onProgress;

    /// Guards the members below.
    mutable std::mutex m_mutex;
    std::condition_variable_any m_wakeThread;
    std::condition_variable m_wakeOwner;
    std::uint64_t m_started = 0;
    std::vector<Progress> m_progress;
    std::exception_ptr m_fault;

    std::vector<std::jthread> m_threads;
};

} // namespace tidemark
