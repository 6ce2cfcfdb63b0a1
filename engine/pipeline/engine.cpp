#include "engine.h"

#include "engine_core.h"
#include "inputs.h"

#include <pthread.h>

#include <future>

namespace tidemark {

using namespace std::chrono_literals;

/// The engine's loop: requests, then batches from the sources, then a snapshot if one is due; and sleep when idle.
class Engine::Thread {
public:
    using Request = std::function<void(EngineCore&)>;

    Thread(Engine& engine, std::vector<BatchObserver*> observers) : m_engine(engine)
    {
        std::promise<BackendInfo> opened;
        m_backend = opened.get_future();
        m_thread = std::jthread(
            [this, opened = std::move(opened), observers = std::move(observers)](const std::stop_token& stop) mutable {
                pthread_setname_np(pthread_self(), "engine");
                std::optional<EngineCore> core;
                try {
                    core.emplace(m_engine.settings(), std::move(observers), m_bell);
                } catch (...) {
                    opened.set_exception(std::current_exception());
                    return;
                }
                opened.set_value(core->backend());
                loop(*core, stop);
            });
    }

    bool isStarting() const { return m_backend.wait_for(0s) != std::future_status::ready; }
    /// Waits for the start, and throws if that has failed.
    const BackendInfo& backend() const { return m_backend.get(); }

    void post(Request request)
    {
        {
            const std::scoped_lock lock(m_mutex);
            m_requests.push_back(std::move(request));
            m_done = false;
        }
        m_bell.ring();
    }

    /// Runs `question` on the engine thread, and returns or throws what it does.
    template <class Question>
    auto ask(Question question)
    {
        backend();
        using Answer = std::invoke_result_t<Question, EngineCore&>;
        const auto task = std::make_shared<std::packaged_task<Answer(EngineCore&)>>(std::move(question));
        std::future<Answer> answer = task->get_future();
        post([task](EngineCore& core) { (*task)(core); });
        return answer.get();
    }

    void requestSnapshot()
    {
        m_snapshotWanted = true;
        m_bell.ring();
    }

    bool waitUntilDone(Duration timeout)
    {
        std::unique_lock lock(m_mutex);
        return m_doneChanged.wait_for(lock, timeout, [this] { return m_done; });
    }

private:
    /// Half of a window's frame, so that a snapshot is ready for each.
    static constexpr Duration frame = 15ms;

    void loop(EngineCore& core, const std::stop_token& stop)
    {
        const std::stop_callback wake(stop, [this] { m_bell.ring(); });
        while (!stop.stop_requested()) {
            bool busy = false;
            Instant wakeAt = WallClock::now() + frame;
            for (const Request& request : takeRequests()) {
                guarded(core, [&] { request(core); });
                busy = true;
            }
            guarded(core, [&] {
                busy = core.step() || busy;
                wakeAt = core.sample();
            });
            m_news = std::exchange(m_nextSample, wakeAt) != wakeAt || m_news || busy;
            if (m_news && m_snapshotWanted) {
                wakeAt = std::min(wakeAt, sendSnapshotIfDue(core));
            }
            announceIfDone(core);
            if (!busy) {
                m_bell.waitUntil(wakeAt);
            }
        }
    }

    /// Exceptions stop here.
    static void guarded(EngineCore& core, const auto& work)
    {
        try {
            work();
        } catch (const std::bad_alloc&) {
            core.fail("out of memory");
        } catch (const std::exception& error) {
            core.fail(error.what());
        }
    }

    std::vector<Request> takeRequests()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_requests, {});
    }

    void announceIfDone(const EngineCore& core)
    {
        if (core.done()) {
            const std::scoped_lock lock(m_mutex);
            m_done = m_requests.empty();
            m_doneChanged.notify_all();
        }
    }

    /// Returns when the next one may be sent.
    Instant sendSnapshotIfDue(EngineCore& core)
    {
        if (const Instant now = WallClock::now(); now >= m_nextFrame) {
            m_nextFrame = now + frame;
            m_snapshotWanted = false;
            guarded(core, [&] { emit m_engine.snapshotReady(core.snapshot()); });
            m_news = core.hasMoreToTell();
        }
        return m_nextFrame;
    }

    Engine& m_engine;
    std::shared_future<BackendInfo> m_backend;
    Doorbell m_bell;
    std::atomic<bool> m_snapshotWanted = false;
    /// Whether a snapshot would differ from the last one.
    bool m_news = true;
    Instant m_nextFrame;
    Instant m_nextSample;

    std::mutex m_mutex;
    std::vector<Request> m_requests;
    bool m_done = false;
    std::condition_variable m_doneChanged;

    std::jthread m_thread;
};

Engine::Engine(EngineSettings settings, std::vector<BatchObserver*> observers, Start start)
    : m_settings(std::move(settings)), m_thread(std::make_unique<Thread>(*this, std::move(observers)))
{
    if (start == Start::AtOnce) {
        m_thread->backend();
    }
}

Engine::~Engine() = default;

bool Engine::isStarting() const
{
    return m_thread->isStarting();
}

const BackendInfo& Engine::backend() const
{
    return m_thread->backend();
}

BackendStatus Engine::backendStatus()
{
    return m_thread->ask([](const EngineCore& core) { return core.backendStatus(); });
}

SourceId Engine::addSource(const SourceSpec& spec)
{
    return addSource(spec, createSource(spec));
}

SourceId Engine::addSource(const SourceSpec& spec, std::unique_ptr<Source> source)
{
    setSource(++m_lastSource, spec, std::move(source));
    return m_lastSource;
}

void Engine::replaceSource(SourceId id, const SourceSpec& spec)
{
    setSource(id, spec, createSource(spec));
}

void Engine::setSource(SourceId id, const SourceSpec& spec, std::unique_ptr<Source> source)
{
    m_thread->post([id, spec, source = std::make_shared<std::unique_ptr<Source>>(std::move(source))](EngineCore& core) {
        core.setSource(id, spec, std::move(*source));
    });
}

void Engine::removeSource(SourceId id)
{
    m_thread->post([id](EngineCore& core) { core.removeSource(id); });
}

void Engine::removeAllSources()
{
    m_thread->post([](EngineCore& core) {
        for (const SourceStatus& source : core.sources()) {
            core.removeSource(source.id);
        }
    });
}

void Engine::steer(SourceId id, const std::function<void(SourceRunner&)>& change)
{
    m_thread->post([id, change](EngineCore& core) {
        if (SourceRunner* const runner = core.runner(id)) {
            change(*runner);
        }
    });
}

void Engine::setPaused(SourceId id, bool paused)
{
    steer(id, [paused](SourceRunner& runner) { runner.setPaused(paused); });
}

void Engine::setSpeed(SourceId id, std::optional<double> speed)
{
    steer(id, [speed](SourceRunner& runner) { runner.setSpeed(speed); });
}

void Engine::step(SourceId id)
{
    steer(id, &SourceRunner::step);
}

void Engine::seek(SourceId id, Time position)
{
    steer(id, [position](SourceRunner& runner) { runner.seek(position); });
}

void Engine::setLoop(SourceId id, std::optional<TimeSpan> loop)
{
    steer(id, [loop](SourceRunner& runner) { runner.setLoop(loop); });
}

void Engine::startRecording(const std::string& path, bool replace)
{
    m_thread->ask([&](EngineCore& core) { core.startRecording(path, replace); });
}

void Engine::stopRecording()
{
    m_thread->post(&EngineCore::stopRecording);
}

std::optional<RecordingStatus> Engine::recording()
{
    return m_thread->ask(&EngineCore::recording);
}

TimingRun Engine::timings(double fromSeconds, double toSeconds)
{
    TimingRun run = m_thread->ask(&EngineCore::timings);
    run.cut(fromSeconds, toSeconds);
    return run;
}

void Engine::setExpiry(std::optional<Duration> expiry)
{
    m_thread->post([expiry](EngineCore& core) { core.setExpiry(expiry); });
}

void Engine::setDeadline(std::optional<Duration> deadline)
{
    m_thread->post([deadline](EngineCore& core) { core.setDeadline(deadline); });
}

void Engine::setPrediction(const PredictionSettings& settings)
{
    settings.validate(m_settings.quantiles);
    m_thread->post([settings](EngineCore& core) { core.setPrediction(settings); });
}

PredictionStatus Engine::prediction()
{
    return m_thread->ask([](const EngineCore& core) { return core.prediction(); });
}

void Engine::watch(const std::vector<std::string>& stations, const std::vector<std::size_t>& places)
{
    m_thread->post([stations, places](EngineCore& core) { core.watch(stations, places); });
}

void Engine::requestSnapshot()
{
    m_thread->requestSnapshot();
}

bool Engine::waitUntilDone(Duration timeout)
{
    return m_thread->waitUntilDone(timeout);
}

void Engine::stopSources()
{
    m_thread->post([](EngineCore& core) { core.stopSources(); });
}

std::vector<SourceStatus> Engine::sources()
{
    return m_thread->ask([](const EngineCore& core) { return core.sources(); });
}

Totals Engine::totals()
{
    return m_thread->ask([](EngineCore& core) { return core.totals(); });
}

std::string Engine::error()
{
    return m_thread->ask([](const EngineCore& core) { return core.error(); });
}

std::vector<Entry> Engine::entries()
{
    return m_thread->ask([](EngineCore& core) { return core.entries(); });
}

std::vector<std::string> Engine::stationNames()
{
    return m_thread->ask([](const EngineCore& core) { return core.fleet().names().all(); });
}

FleetState Engine::saveState()
{
    return m_thread->ask([](EngineCore& core) { return core.saveState(); });
}

void Engine::restoreState(FleetState state)
{
    m_thread->post([state = std::move(state)](EngineCore& core) mutable { core.restoreState(std::move(state)); });
}

} // namespace tidemark
