#include "engine/pipeline/stage_threads.h"

#include "engine/core/begin_thread.h"
#include "engine/pipeline/caught_fault.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

namespace tidemark {

StageThreads::StageThreads(std::vector<Stage> stages, std::function<void()> onProgress)
    : m_stages(std::move(stages)), m_onProgress(std::move(onProgress)), m_progress(m_stages.size()),
      m_signals(m_stages.size())
{
    // It is held only for moments, and a thread that slept on it would lose tens of microseconds.
    *m_mutex.native_handle() = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    m_sleeping.reserve(m_signals.size());
    for (WakeSignal& signal : m_signals) {
        m_threads.emplace_back([this, &signal](const std::stop_token& stop) { work(stop, signal); });
    }
}

void StageThreads::unlockAndWake(Lock& lock, bool needsAThread)
{
    WakeSignal* sleeper = nullptr;
    if (needsAThread && !m_sleeping.empty()) {
        sleeper = m_sleeping.back();
        m_sleeping.pop_back();
    }
    lock.unlock();
    if (sleeper != nullptr) {
        sleeper->notify();
    }
}

void StageThreads::start(std::size_t items)
{
    Lock lock(m_mutex);
    m_started += items;
    unlockAndWake(lock, canRun(0));
}

void StageThreads::runHere(std::size_t items)
{
    Lock lock(m_mutex);
    m_started += items;
    finish(lock);
}

void StageThreads::startTask(std::function<void()> task)
{
    Lock lock(m_mutex);
    m_tasks.push_back({m_started, std::move(task)});
    unlockAndWake(lock, canRunTask());
}

bool StageThreads::hasTask() const
{
    const Lock lock(m_mutex);
    return !m_tasks.empty();
}

void StageThreads::finish()
{
    Lock lock(m_mutex);
    finish(lock);
}

void StageThreads::finish(Lock& lock)
{
    while (true) {
        if (runSomething(lock, true)) {
            continue;
        }
        if (!isAnyBusy()) {
            return;
        }
        m_wakeOwner.wait(lock);
    }
}

void StageThreads::waitUntilFinished(std::uint64_t items)
{
    Lock lock(m_mutex);
    m_wakeOwner.wait(lock, [&] { return m_progress.back().done >= items || m_fault; });
}

void StageThreads::rethrowFault() const
{
    if (m_hasFault) {
        const Lock lock(m_mutex);
        std::rethrow_exception(m_fault);
    }
}

void StageThreads::work(const std::stop_token& stop, WakeSignal& signal)
{
    beginThread("stage");
    const std::stop_callback wake(stop, [&signal] { signal.notify(); });
    while (!stop.stop_requested()) {
        if (Lock lock(m_mutex); !runSomething(lock, false)) {
            m_sleeping.push_back(&signal);
            lock.unlock();
            signal.wait();
        }
    }
}

/// Returns false if there is nothing that can run.
bool StageThreads::runSomething(Lock& lock, bool asOwner)
{
    if (const std::optional<std::size_t> stage = lastThatCanRun()) {
        runFrom(*stage, lock, asOwner);
    } else if (canRunTask()) {
        runTask(lock);
    } else {
        return false;
    }
    return true;
}

bool StageThreads::canRun(std::size_t stage) const
{
    const Progress& progress = m_progress[stage];
    const std::uint64_t mayEnter = m_tasks.empty() ? m_started : m_tasks.front().itemsBefore;
    return !progress.busy && !progress.failed && progress.done < (stage == 0 ? mayEnter : m_progress[stage - 1].done);
}

bool StageThreads::isAnyBusy() const
{
    return m_runsTask || std::ranges::any_of(m_progress, &Progress::busy);
}

bool StageThreads::canRunTask() const
{
    return !m_tasks.empty() && !isAnyBusy() && !lastThatCanRun();
}

void StageThreads::runTask(Lock& lock)
{
    std::function<void()> task = std::move(m_tasks.front().run);
    m_runsTask = true;
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    m_runsTask = false;
    m_tasks.pop_front();
    m_wakeOwner.notify_one();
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
        unlockAndWake(lock, wakesAnother);
        const std::exception_ptr fault = faultIn([&] { m_stages[stage](item); });
        lock.lock();
        progress = {.done = fault ? item : item + 1, .failed = fault != nullptr};
        m_fault = m_fault ? m_fault : fault;
        m_hasFault = m_fault != nullptr;
        m_finished = m_progress.back().done;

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
