#pragma once

#include "engine/core/wake_signal.h"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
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

    /// Adds the next items, and returns at once.
    void start(std::size_t items = 1);
    /// Adds the next items, and is then like finish(). No other thread is woken for a single one.
    void runHere(std::size_t items = 1);
    /// Has the task run when the items so far are through all stages, and before the next enters the first. After a
    /// fault it runs once the stages have stopped. It must not throw.
    void startTask(std::function<void()> task);
    bool hasTask() const;
    /// Helps with the work, and returns when no stage has any left.
    void finish();
    /// Returns when this many items have been through all stages, or after a fault.
    void waitUntilFinished(std::uint64_t items);

    /// These two never wait for another thread, unless there has been a fault.
    std::uint64_t finished() const { return m_finished; }
    /// Throws what the first stage to fail has thrown, if one has.
    void rethrowFault() const;

private:
    struct Progress {
        std::uint64_t done = 0;
        bool busy = false;
        bool failed = false;
    };
    struct Task {
        std::uint64_t itemsBefore = 0;
        std::function<void()> run;
    };
    using Lock = std::unique_lock<std::mutex>;

    void work(const std::stop_token& stop, WakeSignal& signal);
    void unlockAndWake(Lock& lock, bool needsAThread);
    void finish(Lock& lock);
    bool canRun(std::size_t stage) const;
    std::optional<std::size_t> lastThatCanRun() const;
    bool isAnyBusy() const;
    bool canRunTask() const;
    bool runSomething(Lock& lock, bool asOwner);
    void runTask(Lock& lock);
    void runFrom(std::size_t stage, Lock& lock, bool asOwner);

    const std::vector<Stage> m_stages;
    const std::function<void()> m_onProgress;

    std::atomic<std::uint64_t> m_finished = 0;
    std::atomic<bool> m_hasFault = false;

    /// Guards the members below.
    mutable std::mutex m_mutex;
    /// The signals of the threads that sleep. The last to fall asleep is woken first, since its core is likely to be
    /// awake still, and to have the stages' state in its cache.
    std::vector<WakeSignal*> m_sleeping;
    std::condition_variable m_wakeOwner;
    std::uint64_t m_started = 0;
    std::vector<Progress> m_progress;
    /// The first stays here while it runs.
    std::deque<Task> m_tasks;
    bool m_runsTask = false;
    std::exception_ptr m_fault;

    std::vector<WakeSignal> m_signals;
    std::vector<std::jthread> m_threads;
};

} // namespace tidemark
