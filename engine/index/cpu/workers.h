#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>

namespace tidemark {

/// The threads of one index. They start when work first needs them, and sleep when there is none.
/// Copies use the same threads.
class Workers {
public:
    /// 0 is one thread for each core that the process may use.
    explicit Workers(unsigned threads);

    /// How many threads to divide work for. No more run than there are cores.
    std::size_t threads() const { return m_threads; }

    /// Whether work is worth waking threads for. Its cost is in readings sorted and merged, of about 8 ns each.
    bool shares(std::size_t cost) const { return m_threads > 1 && cost >= leastSharedCost; }

    /// How long work that divides well keeps its caller waiting, in the same unit.
    std::size_t duration(std::size_t cost) const
    {
        return shares(cost) ? cost / m_threads + leastSharedCost / 2 : cost;
    }

    /// Several for each thread, so that none waits long for the slowest.
    std::size_t mostTasks() const { return m_threads == 1 ? 1 : std::min<std::size_t>(4 * m_threads, 128); }

    /// How many tasks to cut work into, if none should cost less than `leastEach`.
    std::size_t tasks(std::size_t cost, std::size_t leastEach) const
    {
        return shares(cost) ? std::clamp<std::size_t>(cost / leastEach, 1, mostTasks()) : 1;
    }

    /// Calls task(0) to task(count - 1), which together have this cost, in any order, and returns when all are done.
    template <class Task>
    void forEach(std::size_t count, std::size_t cost, const Task& task)
    {
        if (count > 1 && shares(cost)) {
            share(count, std::cref(task));
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            task(i);
        }
    }

private:
    static constexpr std::size_t leastSharedCost = 16'384;

    struct Arena;

    void share(std::size_t count, const std::function<void(std::size_t)>& task);

    std::size_t m_threads;
    std::shared_ptr<Arena> m_arena;
};

} // namespace tidemark
