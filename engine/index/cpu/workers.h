#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>

namespace tidemark {

/// A pool of threads that start on first use and sleep when idle. Copies share the same threads.
///
/// Costs and durations are estimates. Their unit is the time to sort and merge one reading, about 8 ns.
class Workers {
public:
    /// 0 is one thread for each core that the process may use.
    explicit Workers(unsigned threads);

    /// The number of threads to divide work for. At most one thread per core actually runs.
    std::size_t threads() const { return m_threads; }

    /// Whether work of this cost is worth waking the threads for.
    bool isParallel(std::size_t cost) const { return m_threads > 1 && cost >= leastParallelCost; }

    /// How long the caller waits for work of this cost, if the work divides evenly.
    std::size_t duration(std::size_t cost) const
    {
        return isParallel(cost) ? cost / m_threads + leastParallelCost / 2 : cost;
    }

    /// Several tasks for each thread, so that no thread waits long for the slowest.
    std::size_t mostTasks() const { return m_threads == 1 ? 1 : std::min<std::size_t>(4 * m_threads, 128); }

    /// How many tasks to cut work into, if none should cost less than `leastEach`.
    std::size_t tasks(std::size_t cost, std::size_t leastEach) const
    {
        return isParallel(cost) ? std::clamp<std::size_t>(cost / leastEach, 1, mostTasks()) : 1;
    }

    /// Calls task(0) to task(count - 1) in any order, and returns when all are done. `cost` is their total cost.
    template <class Task>
    void forEach(std::size_t count, std::size_t cost, const Task& task)
    {
        if (count > 1 && isParallel(cost)) {
            runInParallel(count, std::cref(task));
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            task(i);
        }
    }

private:
    static constexpr std::size_t leastParallelCost = 16'384;

    struct Arena;

    void runInParallel(std::size_t count, const std::function<void(std::size_t)>& task);

    std::size_t m_threads;
    std::shared_ptr<Arena> m_arena;
};

} // namespace tidemark
