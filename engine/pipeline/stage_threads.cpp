#include "engine/pipeline/stage_threads.h"

#include "engine/pipeline/caught_fault.h"

#include <pthread.h>

#include <algorithm>

namespace tidemark {

StageThreads::StageThreads(std::vector<Stage> stages, std::function<void()> onProgress)
    : m_stages(std::move(stages)), m_onProgress(std::move(onProgress)), m_progress(m_stages.size())
{
    while (m_threads.size() < m_stages.size()) {
        m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
}

void StageThreads::start()
{
    Lock lock(m_mutex);
    ++m_started;
    const bool needsAThread = canRun(0);
    lock.unlock();
    if (needsAThread) {
        m_wakeThread.notify_one();
    }
}

void StageThreads::runHere()
{
    Lock lock(m_mutex);
    ++m_started;
    finish(lock);
}

void StageThreads::finish()
{
    Lock lock(m_mutex);
    finish(lock);
}

void StageThreads::finish(Lock& lock)
{
    while (true) {
        if (const std::optional<std::size_t> stage = lastThatCanRun()) {
            runFrom(*stage, lock, true);
        } else if (std::ranges::any_of(m_progress, &Progress::busy)) {
            m_wakeOwner.wait(lock);
        } else {
            return;
        }
    }
}

void StageThreads::waitUntilFinished(std::uint64_t items)
{
    Lock lock(m_mutex);
    m_wakeOwner.wait(lock, [&] { return m_progress.back().done >= items || m_fault; });
}

std::uint64_t StageThreads::finished() const
{
    const Lock lock(m_mutex);
    return m_progress.back().done;
}

void StageThreads::rethrowFault() const
{
    if (const Lock lock(m_mutex); m_fault) {
        std::rethrow_exception(m_fault);
    }
}

void StageThreads::work(const std::stop_token& stop)
{
    pthread_setname_np(pthread_self(), "stage");
    Lock lock(m_mutex);
    std::optional<std::size_t> stage;
    while (m_wakeThread.wait(lock, stop, [&] { return (stage = lastThatCanRun()).has_value(); })) {
        runFrom(*stage, lock, false);
    }
}

bool StageThreads::canRun(std::size_t stage) const
{
    const Progress& progress = m_progress[stage];
    return !progress.busy && !progress.failed && progress.done < (stage == 0 ? m_started : m_progress[stage - 1].done);
}

std::optional<std::size_t> StageThreads::lastThatCanRun() const
{
    for (std::size_t stage = m_stages.size(); stage-- > 0;) {
        if (canRun(stage)) {
            return stage;
        }
    }
    return std::nullopt;
}

/// Stays with a stage for as long as it has items, so that the slowest one keeps its state in one core's cache.
void StageThreads::runFrom(std::size_t stage, Lock& lock, bool asOwner)
{
    bool wakesAnother = false;
    while (stage < m_stages.size() && canRun(stage)) {
        Progress& progress = m_progress[stage];
        const std::uint64_t item = progress.done;
        progress.busy = true;
        lock.unlock();
        if (wakesAnother) {
            m_wakeThread.notify_one();
        }
        const std::exception_ptr fault = faultIn([&] { m_stages[stage](item); });
        lock.lock();
        progress = {.done = fault ? item : item + 1, .failed = fault != nullptr};
        m_fault = m_fault ? m_fault : fault;

        const bool isLast = stage + 1 == m_stages.size();
        if (!asOwner && (isLast || fault) && m_onProgress) {
            m_onProgress();
        }
        m_wakeOwner.notify_one();
        wakesAnother = canRun(stage) && !isLast && canRun(stage + 1);
        stage += canRun(stage) ? 0 : 1;
    }
}

} // namespace tidemark
