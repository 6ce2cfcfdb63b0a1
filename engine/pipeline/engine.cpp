#include "engine/pipeline/engine.h"

#include "engine/pipeline/engine_thread.h"
#include "engine/sources/inputs.h"

namespace tidemark {
namespace {

std::vector<EngineCore::NewSource> createSources(const std::vector<SourceSpec>& specs)
{
    std::vector<EngineCore::NewSource> sources;
    sources.reserve(specs.size());
    for (const SourceSpec& spec : specs) {
        sources.push_back({spec, createSource(spec)});
    }
    return sources;
}

} // namespace

Engine::Engine(EngineSettings settings, std::vector<BatchObserver*> observers, Start start, const Clock& clock)
    : m_settings(std::move(settings)),
      m_thread(std::make_unique<EngineThread>(
          m_settings, std::move(observers), [this](const SnapshotPointer& snapshot) { emit snapshotReady(snapshot); },
          [this](const SnapshotPointer& status, const std::string& cause) {
              emit snapshotFailed(status, QString::fromStdString(cause));
          },
          clock))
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
    return m_thread->ask([](EngineCore& core) { return core.index().status(); }, EngineThread::Timing::AtOnce);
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

void Engine::changeVariable(SourceId id, const SourceSpec& spec)
{
    m_thread->post(
        [id, spec, source = std::make_shared<std::unique_ptr<Source>>(createSource(spec))](EngineCore& core) {
            core.setSource(id, spec, std::move(*source));
            if (core.error().empty()) {
                core.startAnalysisOver();
            }
        });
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
        for (const SourceStatus& source : core.intake().statuses()) {
            core.removeSource(source.id);
        }
    });
}

void Engine::steer(SourceId id, const std::function<void(SourceRunner&)>& change)
{
    m_thread->post([id, change](EngineCore& core) {
        if (SourceRunner* const runner = core.intake().find(id)) {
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

void Engine::playOne(SourceId id)
{
    steer(id, &SourceRunner::playOne);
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
    return m_thread->ask([](EngineCore& core) { return core.output().recording().status(); },
                         EngineThread::Timing::AtOnce);
}

std::vector<std::string> Engine::openStore(StoreLock lock, const KeepLimit& limit, const std::vector<SourceSpec>& specs)
{
    std::vector<EngineCore::NewSource> sources = createSources(specs);
    return m_thread->ask([&](EngineCore& core) {
        try {
            return core.openStore(std::move(lock), limit, std::move(sources));
        } catch (const std::exception& error) {
            core.fail(error.what());
            throw;
        }
    });
}

std::vector<std::string> Engine::serveSources(const std::vector<SourceSpec>& specs)
{
    std::vector<EngineCore::NewSource> sources = createSources(specs);
    return m_thread->ask([&](EngineCore& core) { return core.serveSources(std::move(sources)); });
}

std::optional<StoreStatus> Engine::closeStore()
{
    return m_thread->ask(&EngineCore::closeStore);
}

EngineFigures Engine::figures()
{
    return m_thread->ask(&EngineCore::figures);
}

TimingRun Engine::timings(double fromSeconds, double toSeconds)
{
    TimingRun run = m_thread->ask(&EngineCore::timings);
    run.cut(fromSeconds, toSeconds);
    return run;
}

void Engine::setExpiry(std::optional<Duration> expiry)
{
    m_settings.expiry = expiry;
    m_thread->post([expiry](EngineCore& core) { core.setExpiry(expiry); });
}

void Engine::setDeadline(std::optional<Duration> deadline)
{
    m_thread->post([deadline](EngineCore& core) { core.output().meter().setDeadline(deadline); });
}

void Engine::setPrediction(const PredictionSettings& settings, const std::vector<std::string>& recordedOutputs)
{
    settings.validate(m_settings.quantiles, recordedOutputs);
    if (settings.stationForecast && m_settings.memoryBytes && !m_settings.prediction.stationForecast) {
        throw std::invalid_argument(
            "--memory has kept no room for the stations' forecast; start with --station-forecast");
    }
    m_thread->post([settings](EngineCore& core) { core.setPrediction(settings); });
}

void Engine::recompilePredictor()
{
    m_thread->post([](EngineCore& core) { core.recompilePredictor(); });
}

PredictionStatus Engine::prediction()
{
    return m_thread->ask([](const EngineCore& core) { return core.prediction(); });
}

PredictionStatus Engine::predictor()
{
    return m_thread->ask([](const EngineCore& core) { return core.predictor(); }, EngineThread::Timing::AtOnce);
}

void Engine::setRoster(std::shared_ptr<const Roster> roster)
{
    m_thread->post([roster = std::move(roster)](EngineCore& core) { core.setRoster(roster); });
}

void Engine::changeAlarms(AlarmRequest request)
{
    constexpr std::size_t longestText = 1000;
    const AlarmChange& change = request.change;
    if (change.kind == AlarmChange::Kind::Cleared) {
        throw std::invalid_argument("an alarm clears only when its condition ends");
    }
    if (change.signature.by.size() > longestText || change.signature.note.size() > longestText) {
        throw std::invalid_argument("a note may have up to 1,000 bytes");
    }
    m_thread->post([request = std::move(request)](EngineCore& core) { core.changeAlarms(request); });
}

std::shared_ptr<const AlarmList> Engine::alarms()
{
    return m_thread->ask([](const EngineCore& core) { return core.alarms(); });
}

void Engine::show(const ChannelName& channel)
{
    m_thread->post([channel](EngineCore& core) { core.shown().want(channel); });
}

void Engine::showSideBySide(const std::vector<ChannelName>& channels)
{
    m_thread->post([channels](EngineCore& core) { core.shown().wantSideBySide(channels); });
}

void Engine::watch(const std::vector<std::string>& stations, const std::vector<std::size_t>& places)
{
    m_thread->post([stations, places](EngineCore& core) { core.output().history().watch(stations, places); });
}

void Engine::requestSnapshot()
{
    if (m_settings.snapshots) {
        m_thread->requestSnapshot();
    }
}

void Engine::resendStationNames()
{
    m_thread->resendStationNames();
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
    return m_thread->ask([](EngineCore& core) { return core.intake().statuses(); }, EngineThread::Timing::AtOnce);
}

Totals Engine::totals()
{
    return m_thread->ask([](EngineCore& core) { return core.totals(); });
}

std::string Engine::error()
{
    return m_thread->ask([](const EngineCore& core) { return core.error(); });
}

std::vector<ChannelName> Engine::channels()
{
    return m_thread->ask([](const EngineCore& core) {
        std::vector<ChannelName> names;
        std::ranges::transform(core.channels().all(), std::back_inserter(names), &Channel::name);
        return names;
    });
}

std::vector<std::string> Engine::unheardStations()
{
    return m_thread->ask([](const EngineCore& core) { return core.channels().unheardStations(); });
}

std::vector<Entry> Engine::entries(const ChannelName& channel)
{
    return m_thread->ask([&channel](EngineCore& core) {
        const Channel* const found = core.channels().find(channel);
        return found == nullptr ? std::vector<Entry>()
                                : core.index().use([found](IndexSet& indexes) { return indexes.entriesOf(*found); });
    });
}

std::vector<std::string> Engine::stationNames(const ChannelName& channel)
{
    return m_thread->ask([&channel](const EngineCore& core) {
        const Channel* const found = core.channels().find(channel);
        return found == nullptr ? std::vector<std::string>() : found->fleet.names().all();
    });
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
