#include "engine/pipeline/engine_thread.h"

#include "engine/core/begin_thread.h"
#include "engine/core/timing/idle_wait.h"
#include "engine/pipeline/caught_fault.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// Half of the window's frame, so that a snapshot is ready for each frame.
constexpr std::chrono::milliseconds snapshotPeriod{15};

/// A snapshot that has failed is likely to fail again, which must not take up the engine's time.
constexpr std::chrono::milliseconds snapshotRetryPeriod{200};

/// Exceptions stop here, and become the engine's error.
void guarded(EngineCore& core, const auto& work)
{
    if (const std::exception_ptr fault = faultIn(work)) {
        // fail() keeps the error before it stops the sources, so a second fault there has nothing to add.
        faultIn([&] { core.fail(causeOf(fault)); });
    }
}

/// The parts of a snapshot that do not come from the history.
SnapshotPointer statusSnapshot(EngineCore& core)
{
    auto status = std::make_shared<Snapshot>();
    status->sources = core.intake().statuses();
    status->recording = core.output().recording().status();
    status->error = core.error();
    status->backend = core.index().status();
    status->prediction = core.prediction();
    return status;
}

} // namespace

EngineThread::EngineThread(EngineSettings settings, std::vector<BatchObserver*> observers, SendSnapshot sendSnapshot,
                           SendFailure sendFailure, const Clock& clock)
    : m_sendSnapshot(std::move(sendSnapshot)), m_sendFailure(std::move(sendFailure)), m_clock(clock)
{
    std::promise<BackendInfo> opened;
    m_backend = opened.get_future();
    m_thread = std::jthread([this, opened = std::move(opened), settings = std::move(settings),
                             observers = std::move(observers)](const std::stop_token& stop) mutable {
        beginThread("engine");
        std::optional<EngineCore> core;
        try {
            core.emplace(settings, observers, m_wakeSignal, m_clock);
        } catch (...) {
            opened.set_exception(std::current_exception());
            return;
        }
        opened.set_value(core->index().status().info);
        loop(*core, stop);
    });
}

void EngineThread::loop(EngineCore& core, const std::stop_token& stop)
{
    const std::stop_callback wake(stop, [this] { m_wakeSignal.notify(); });
    IdleWait idle(m_clock, [&core] { guarded(core, [&] { core.primeCaches(); }); });
    while (!stop.stop_requested()) {
        bool busy = false;
        bool served = false;
        Instant wakeAt = m_clock.now() + snapshotPeriod;
        for (const auto& [request, timing] : takeRequests()) {
            if (timing == Timing::BetweenBatches) {
                guarded(core, [&] { core.drain(); });
            }
            guarded(core, [&] { request(core); });
            busy = true;
        }
        guarded(core, [&] {
            served = core.serveNextSource();
            if (served) {
                idle.noteBatch();
                busy = true;
            }
            wakeAt = core.tick();
        });
        const bool ticked = std::exchange(m_nextTick, wakeAt) != wakeAt;
        m_changed = m_changed || ticked || busy;
        if (m_changed && m_snapshotWanted) {
            wakeAt = std::min(wakeAt, sendSnapshotIfDue(core, served));
        }
        reportFailedSnapshot(core);
        announceIfDone(core);
        if (!busy) {
            idle.waitUntil(m_wakeSignal, wakeAt);
        }
    }
}

bool EngineThread::isStarting() const
{
    return m_backend.wait_for(Duration::zero()) != std::future_status::ready;
}

void EngineThread::post(Request request, Timing timing)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_requests.emplace_back(std::move(request), timing);
        m_done = false;
    }
    m_wakeSignal.notify();
}

std::vector<std::pair<EngineThread::Request, EngineThread::Timing>> EngineThread::takeRequests()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_requests, {});
}

void EngineThread::requestSnapshot()
{
    m_snapshotWanted = true;
    m_wakeSignal.notify();
}

/// Returns when the next one may be sent.
Instant EngineThread::sendSnapshotIfDue(EngineCore& core, bool busy)
{
    if (const Instant now = m_clock.now(); now >= m_nextSnapshot) {
        m_nextSnapshot = now + snapshotPeriod;
        m_snapshotWanted = false;
        if (!busy) {
            guarded(core, [&] { core.drain(); });
        }
        noteSnapshotFault(faultIn([&] { sendSnapshot(core, busy); }));
    }
    return m_nextSnapshot;
}

/// While updates are coming, they should not wait for the later stages or for the copying of the plots.
void EngineThread::sendSnapshot(EngineCore& core, bool busy)
{
    SnapshotBuilder& history = core.output().history();
    if (m_namesLost.exchange(false)) {
        history.resendStations();
    }
    auto send = [this, finish = core.beginSnapshot()] {
        noteSnapshotFault(faultIn([&] { m_sendSnapshot(finish()); }));
    };
    // The updates in flight are not yet counted as applied.
    m_changed = busy || history.hasMoreToSend();
    if (busy && core.error().empty()) {
        core.runAfterBatchesInFlight(std::move(send));
    } else {
        send();
    }
}

void EngineThread::noteSnapshotFault(const std::exception_ptr& fault)
{
    if (fault) {
        const std::scoped_lock lock(m_mutex);
        m_snapshotFault = fault;
        m_wakeSignal.notify();
    }
}

/// A snapshot is only drawn, so its failure does not stop the engine.
void EngineThread::reportFailedSnapshot(EngineCore& core)
{
    std::unique_lock lock(m_mutex);
    const std::exception_ptr fault = std::exchange(m_snapshotFault, nullptr);
    lock.unlock();
    if (!fault) {
        return;
    }
    guarded(core, [&] { core.drain(); });
    m_changed = true;
    m_nextSnapshot = m_clock.now() + snapshotRetryPeriod;
    m_namesLost = true;
    SnapshotPointer status;
    faultIn([&] { status = statusSnapshot(core); });
    if (faultIn([&] { m_sendFailure(status, causeOf(fault)); })) {
        m_snapshotWanted = true; // The window has had no answer, so it will not ask again.
    }
}

void EngineThread::announceIfDone(const EngineCore& core)
{
    if (core.done()) {
        const std::scoped_lock lock(m_mutex);
        m_done = m_requests.empty();
        m_doneChanged.notify_all();
    }
}

bool EngineThread::waitUntilDone(Duration timeout)
{
    std::unique_lock lock(m_mutex);
    return m_doneChanged.wait_for(lock, timeout, [this] { return m_done; });
}

} // namespace tidemark
