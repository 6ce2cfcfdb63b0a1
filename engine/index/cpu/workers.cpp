#include "engine/index/cpu/workers.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace tidemark {
namespace {

std::size_t cores()
{
    return static_cast<std::size_t>(tbb::info::default_concurrency());
}

} // namespace

struct Workers::Arena : tbb::task_arena {
    using task_arena::task_arena;
};

Workers::Workers(unsigned threads)
    : m_threads(threads == 0 ? cores() : threads),
      m_arena(std::make_shared<Arena>(static_cast<int>(std::min(m_threads, cores()))))
{
}

void Workers::runInParallel(std::size_t count, const std::function<void(std::size_t)>& task)
{
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer cannot see how TBB orders its tasks, so it gets threads that it can follow.
    std::vector<std::jthread> threads;
    for (std::size_t first = 0; first < m_threads; ++first) {
        threads.emplace_back([=, this, &task] {
            for (std::size_t i = first; i < count; i += m_threads) {
                task(i);
            }
        });
    }
#else
    m_arena->execute([&] { tbb::parallel_for(std::size_t{0}, count, task); });
#endif
}

} // namespace tidemark
