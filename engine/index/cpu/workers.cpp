#include "workers.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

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

void Workers::share(std::size_t count, const std::function<void(std::size_t)>& task)
{
    m_arena->execute([&] { tbb::parallel_for(std::size_t{0}, count, task); });
}

} // namespace tidemark
