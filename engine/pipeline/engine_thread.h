#pragma once

#include "engine/pipeline/engine_core.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace tidemark {

/// The thread that owns the EngineCore. Its loop carries out requests, processes a batch, sends a snapshot if one is
/// due, and sleeps when there is nothing to do. Any other thread may call its functions.
class EngineThread {
public:
    using Request = std::function<void(EngineCore&)>;
    using SendSnapshot = std::function<void(const SnapshotPointer&)>;
    /// Takes what Engine::snapshotFailed carries.
    using SendFailure = std::function<void(const SnapshotPointer& status, const std::string& cause)>;

    /// Returns at once. `sendSnapshot` and `sendFailure` are called on the engine's threads.
    EngineThread(EngineSettings settings, std::vector<BatchObserver*> observers, SendSnapshot sendSnapshot,
                 SendFailure sendFailure, const Clock& clock);

    bool isStarting() const;
    /// Waits for the start, and throws if that has failed.
    const BackendInfo& backend() const { return m_backend.get(); }

    /// Whether a request waits for the batches in flight, and the next batch for the request.
    enum class Timing { BetweenBatches, AtOnce };

    void post(Request request, Timing timing = Timing::BetweenBatches);

    /// Runs `question` on the engine thread, and returns or throws what it does.
    template <class Question>
    auto ask(Question question, Timing timing = Timing::BetweenBatches)
    {
        backend();
        using Answer = std::invoke_result_t<Question, EngineCore&>;
        const auto task = std::make_shared<std::packaged_task<Answer(EngineCore&)>>(std::move(question));
        std::future<Answer> answer = task->get_future();
        post([task](EngineCore& core) { (*task)(core); }, timing);
        return answer.get();
    }

    void requestSnapshot();
    void resendStationNames() { m_namesLost = true; }
    bool waitUntilDone(Duration timeout);

private:
    void loop(EngineCore& core, const std::stop_token& stop);
    std::vector<std::pair<Request, Timing>> takeRequests();
    Instant sendSnapshotIfDue(EngineCore& core, bool busy);
    void sendSnapshot(EngineCore& core, bool busy);
    void noteSnapshotFault(const std::exception_ptr& fault);
    void reportFailedSnapshot(EngineCore& core);
    void announceIfDone(const EngineCore& core);

    const SendSnapshot m_sendSnapshot;
    const SendFailure m_sendFailure;
    const Clock& m_clock;
    std::shared_future<BackendInfo> m_backend;
    WakeSignal m_wakeSignal;

    std::atomic<bool> m_snapshotWanted = false;
    /// A snapshot with new names may not have reached the window.
    std::atomic<bool> m_namesLost = false;
    /// Whether a snapshot would differ from the last one.
    bool m_changed = true;
    Instant m_nextSnapshot;
    Instant m_nextTick;

    /// Guards the members from here to m_done.
    std::mutex m_mutex;
    std::vector<std::pair<Request, Timing>> m_requests;
    std::exception_ptr m_snapshotFault;
    bool m_done = false;
    std::condition_variable m_doneChanged;

    std::jthread m_thread;
};

} // namespace tidemark
