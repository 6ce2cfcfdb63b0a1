#include "engine_core.h"

#include "cell_text.h"
#include "input_error.h"
#include "presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

EngineCore::EngineCore(const EngineSettings& settings, std::vector<BatchObserver*> observers, Doorbell& bell)
    : m_settings(settings), m_observers(std::move(observers)), m_bell(bell),
      m_index(settings.backend, settings.tuning,
              [this](bool stillOnGpu, const std::string& cause) { m_predictor.followFault(stillOnGpu, cause); }),
      m_admission(m_fleet, MemoryCap(settings.memoryBytes, settings.snapshots)), m_analyst(settings.quantiles),
      m_chronicle(settings.quantiles.size())
{
    m_meter.setDeadline(settings.deadline);
    useQuantiles(settings.snapshots || settings.prediction.forecast ? withMedian(settings.quantiles)
                                                                    : settings.quantiles);
    // A window can show a predictor's error, and wait for the file to be mended.
    configurePrediction(settings.snapshots ? Predictor::Start::InBackground : Predictor::Start::AtOnce);
    if (!settings.snapshots && !m_ruleWithoutSubject.empty()) {
        throw UsageError(prediction().predictorError);
    }
}

EngineCore::~EngineCore()
{
    try {
        stopRecording();
        awaitGpu();
    } catch (const std::exception&) {
        m_recording.abandon();
    }
}

/// Taking or freeing a source's pinned memory would wait, with no timeout, for a kernel that is stuck.
void EngineCore::awaitGpu()
{
    if (backend().onGpu && m_error.empty()) {
        m_index.use(m_fleet, [](SortedIndex& index) { index.finish(); });
    }
}

bool EngineCore::step()
{
    bool any = false;
    // Half a round, since the batch that runs past this may itself take a whole one.
    const Instant end = m_settings.snapshots ? WallClock::now() + BatchPace::round / 2 : Instant::max();
    for (std::size_t left = m_inputs.size(); left > 0 && m_error.empty(); --left) {
        any = applyWaiting(m_inputs.next()) || any;
        if (any && left > 1 && WallClock::now() > end) {
            break;
        }
    }
    if (m_settings.snapshots && m_error.empty()) {
        m_index.use(m_fleet, [this](SortedIndex& index) { m_chronicle.lookAt(index, m_fleet); });
    }
    return any;
}

std::size_t EngineCore::longestBatch() const
{
    return std::min({m_settings.batchLimit, m_index.backend().fullBatch(),
                     m_settings.snapshots ? m_pace.mostUpdates(m_inputs.size()) : SIZE_MAX});
}

bool EngineCore::applyWaiting(Input& input)
{
    Feed& feed = input.runner->feed();
    std::span<const Arrival> arrivals = feed.waiting(longestBatch());
    if (arrivals.empty()) {
        return false;
    }
    if (!namesAStation(arrivals.front().kind)) {
        applyAlone(input, arrivals.front());
        feed.release(1);
        return true;
    }
    const StepKind first = arrivals.front().kind;
    const std::size_t waiting = feed.size();
    if (first == StepKind::Update || m_inputs.size() > 1) {
        m_recording.endRecalling(m_fleet);
    } else if (first == StepKind::Recalled) {
        m_recording.startRecalling();
    }
    const StepKind other =
        m_recording.recalling() || first == StepKind::Recalled ? StepKind::Update : StepKind::Recalled;
    arrivals = {arrivals.begin(), std::ranges::find_if(arrivals, [other](const Arrival& arrival) {
                    return arrival.kind == other || !namesAStation(arrival.kind);
                })};

    const std::size_t updates = m_admission.admit(input, arrivals, m_settings.expiry);
    const std::span<const Step> steps = m_admission.steps();
    const Batch batch{m_admission.headers(), feed.readings()};
    const Instant started = WallClock::now();
    m_predictor.schedule(steps);
    m_index.use(m_fleet, [&](SortedIndex& index) { m_predictor.applyScheduled(index, batch, m_results); });
    m_lastAnswer = WallClock::now();
    takeMedians();
    m_fleet.keep(batch);
    m_updates += updates;
    input.runner->countApplied(updates, arrivals.back().position);
    const Findings& findings = m_analyst.examine({steps, batch, m_results, started, m_lastAnswer, m_fleet}, m_medians,
                                                 m_predictor.values(), input.runner->isLive());
    publish({steps, batch, m_results, started, m_lastAnswer, m_fleet, findings}, waiting);
    feed.release(arrivals.size());
    m_pace.took(arrivals.size(), WallClock::now() - started);
    return true;
}

/// For an arrival that names no station.
void EngineCore::applyAlone(Input& input, const Arrival& arrival)
{
    SourceRunner& source = *input.runner;
    source.countApplied(0, arrival.position);
    if (arrival.kind == StepKind::Reset) {
        forgetStationsOf(source.id());
        return;
    }
    const Aside aside = source.takeAside();
    if (const Alert* const alert = std::get_if<Alert>(&aside)) {
        if (!m_analyst.absorb(*alert)) {
            announce({*alert});
        }
    } else if (m_inputs.size() == 1) { // Beside other sources, the fleet is not the one that was remembered.
        try {
            m_analyst.restore(std::get<Memory>(aside), m_fleet, m_settings.expiry);
        } catch (const std::runtime_error& error) {
            source.note(error.what());
        }
        m_recording.memoryChanged();
    }
}

/// Copies them for the forecast, and leaves the results with the user's quantiles only.
void EngineCore::takeMedians()
{
    const std::size_t steps = m_results.counts.size();
    m_medians.resize(m_settings.prediction.forecast ? steps : 0);
    for (std::size_t i = 0; i < m_medians.size(); ++i) {
        m_medians[i] = m_results.quantiles(i)[m_medianAt];
    }
    if (const std::size_t width = m_settings.quantiles.size(); width < m_results.width) {
        for (std::size_t i = 1; i < steps; ++i) {
            std::ranges::copy(m_results.quantiles(i).first(width), &m_results.values[i * width]);
        }
        m_results.width = width;
        m_results.values.resize(steps * width);
    }
}

void EngineCore::publish(const AppliedBatch& applied, std::size_t waiting)
{
    m_meter.add(applied, waiting);
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_alerts += alert.cases.size();
    }
    m_recording.applied(applied);
    for (BatchObserver* const observer : m_observers) {
        observer->applied(applied);
    }
    if (m_settings.snapshots) {
        const std::optional<ForecastStatus> forecast = m_analyst.forecast();
        m_chronicle.add(applied, m_medians, forecast ? forecast->horizon : std::nullopt, m_outputs);
    }
}

void EngineCore::announce(const std::vector<Alert>& alerts)
{
    for (const Alert& alert : alerts) {
        m_alerts += alert.cases.size();
        m_recording.alerted(alert);
        for (BatchObserver* const observer : m_observers) {
            observer->alerted(alert);
        }
        if (m_settings.snapshots) {
            m_chronicle.add(alert);
        }
    }
}

/// What depends on real time passing, and not on updates.
void EngineCore::tick(Instant now)
{
    if (m_error.empty() && m_index.use(m_fleet, [this](SortedIndex& index) { return m_predictor.reload(index); })) {
        followPredictor();
    }
    const bool anyLive = m_inputs.anyLive();
    announce(m_analyst.tick(now, now - m_lastAnswer, anyLive && !m_inputs.anyHeldUp(), m_fleet));
    // Data time ends a storm, and it may never move again.
    if (done() || (anyLive && now - m_lastAnswer > shortestStorm)) {
        announce(m_analyst.flush(false));
    }
}

void EngineCore::setExpiry(std::optional<Duration> expiry)
{
    m_settings.expiry = expiry;
    settingsChanged();
}

void EngineCore::setPrediction(const PredictionSettings& settings)
{
    announce(m_analyst.flush(true));
    if (settings.forecast && !medianAmong(m_index.quantiles())) {
        useQuantiles(withMedian(m_index.quantiles()));
    }
    m_settings.prediction = settings;
    configurePrediction(Predictor::Start::InBackground);
    settingsChanged();
}

void EngineCore::useQuantiles(const Quantiles& quantiles)
{
    m_medianAt = medianAmong(quantiles).value_or(0);
    m_index.load(m_fleet, quantiles);
}

void EngineCore::configurePrediction(Predictor::Start start)
{
    m_analyst.configure(m_settings.prediction, m_fleet);
    m_chronicle.checksChanged();
    m_index.use(m_fleet, [&](SortedIndex& index) {
        index.finish(); // Loading or dropping a predictor would wait for its kernels too, but with no timeout.
        m_predictor.configure(m_settings.prediction, backend(), start);
    });
    followPredictor();
}

void EngineCore::followPredictor()
{
    m_outputs = m_predictor.outputs();
    m_ruleWithoutSubject = m_analyst.setOutputs(m_outputs);
}

/// Memories have other keys from now on.
void EngineCore::settingsChanged()
{
    for (const Input& input : m_inputs.all()) {
        input.runner->setMemoryKeys(m_analyst.memoryKeys(m_settings.expiry));
        input.runner->setWantsMedians(m_settings.prediction.checks);
    }
    m_recording.memoryChanged();
}

PredictionStatus EngineCore::prediction() const
{
    const StationChecks* const checks = m_analyst.checks();
    PredictionStatus status{m_settings.prediction,
                            m_analyst.forecast(),
                            m_alerts,
                            checks != nullptr ? checks->flagged() : 0,
                            m_outputs,
                            m_predictor.error(),
                            m_predictor.reloads(),
                            m_predictor.stopped()};
    if (status.predictorError.empty() && !m_outputs.empty() && !m_ruleWithoutSubject.empty()) {
        status.predictorError = fmt::format("the rule {} is on none of the predictor's outputs, which are {}",
                                            inQuotes(m_ruleWithoutSubject), fmt::join(m_outputs, ", "));
    }
    return status;
}

Instant EngineCore::sample()
{
    const Instant now = WallClock::now();
    if (now < m_meter.nextSampleDue()) {
        return m_meter.nextSampleDue();
    }
    if ((m_settings.snapshots || m_recording.running()) && m_error.empty()) {
        measureMemory();
    }
    tick(now);
    takeSample();
    if (m_settings.snapshots && now >= m_nextStaleCount) {
        const Instant before = WallClock::now();
        m_stale = m_fleet.countStale();
        // Counting walks the whole fleet, so a large one is counted less often.
        m_nextStaleCount = now + std::min<Duration>((WallClock::now() - before) * 500, 3s);
    }
    return m_meter.nextSampleDue();
}

void EngineCore::measureMemory()
{
    m_memory = m_index.use(m_fleet, [this](const SortedIndex& index) { return m_index.backend().memoryUse(index); });
}

void EngineCore::takeSample()
{
    TimingSample taken = m_meter.takeSample(m_memory);
    if (m_recording.running()) {
        m_recording.sampled(recordingSettings(), taken);
    }
    if (m_settings.snapshots) {
        m_chronicle.add(std::move(taken), m_meter.bins());
    }
}

RecordingSettings EngineCore::recordingSettings() const
{
    RecordingSettings settings = m_recording.settings();
    settings.quantiles = m_settings.quantiles;
    settings.expiry = m_settings.expiry;
    settings.backend = backend().name();
    settings.device = backend().device;
    const bool limited = m_settings.batchLimit < m_index.backend().fullBatch();
    describeSources(settings, sources(), limited ? std::optional(m_settings.batchLimit) : std::nullopt);
    return settings;
}

void EngineCore::startRecording(const std::string& path, bool replace)
{
    if (!m_error.empty()) {
        throw std::runtime_error("cannot record, because the engine has stopped");
    }
    stopRecording();
    measureMemory();
    takeSample();
    m_recording.start(path, replace, recordingSettings(), m_fleet, m_meter.lastSampleSeconds(),
                      [this] { return m_analyst.save(m_fleet, m_settings.expiry); });
    m_meter.startOverWithShortSamples();
}

void EngineCore::stopRecording()
{
    if (m_recording.running()) {
        takeSample();
        m_recording.stop();
    }
}

TimingRun EngineCore::timings() const
{
    return {"this run", backend(), recordingSettings().workload, m_chronicle.timings(), {}};
}

void EngineCore::fail(const std::string& error)
{
    if (m_error.empty()) {
        m_error = error;
    }
    stopSources();
}

void EngineCore::setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source)
{
    if (Input* const old = m_inputs.find(id)) {
        retire(*old);
    }
    if (!m_settings.expiry && expiryOf(spec)) {
        setExpiry(expiryOf(spec));
    }
    awaitGpu();
    auto runner = std::make_unique<SourceRunner>(id, std::move(spec), std::move(source), m_index.backend(), m_bell,
                                                 m_settings.snapshots, m_analyst.memoryKeys(m_settings.expiry),
                                                 m_admission.cap().mostStations());
    runner->setWantsMedians(m_settings.prediction.checks);
    m_inputs.put(std::move(runner));
}

void EngineCore::removeSource(SourceId id)
{
    if (Input* const old = m_inputs.find(id)) {
        retire(*old);
        awaitGpu();
        m_inputs.remove(id);
    }
}

void EngineCore::retire(Input& input)
{
    stop({&input, 1});
    forgetStationsOf(input.runner->id());
    if (m_inputs.size() == 1) {
        m_chronicle.dropAlerts();
    }
}

/// Those that the source was the last to update. The clock goes back to the others'.
void EngineCore::forgetStationsOf(SourceId source)
{
    FleetState kept;
    for (StationId id = 0; id < m_fleet.names().size(); ++id) {
        if (const StationState& station = m_fleet.station(id); station.source != source) {
            kept.names.push_back(m_fleet.names()[id]);
            kept.stations.push_back(station);
            kept.clock = std::max(kept.clock.value_or(station.lastTime), station.lastTime);
        }
    }
    if (kept.stations.size() < m_fleet.names().size() && m_error.empty()) {
        restoreState(std::move(kept));
    }
}

FleetState EngineCore::saveState()
{
    FleetState state = m_fleet.save();
    state.memory = m_analyst.save(m_fleet, m_settings.expiry);
    return state;
}

void EngineCore::restoreState(FleetState state)
{
    if (!m_recording.recalling()) {
        announce(m_analyst.flush(false));
    }
    const Memory memory = std::move(state.memory);
    Fleet fleet(std::move(state));
    const std::vector<float> quantiles = m_index.load(fleet, m_index.quantiles());
    m_chronicle.restore(m_fleet, fleet, std::span(quantiles).first(m_settings.quantiles.size()));
    m_predictor.restart();
    m_analyst.startOver(m_fleet, fleet);
    m_fleet = std::move(fleet);
    m_analyst.restore(memory, m_fleet, m_settings.expiry);
    m_stale = m_fleet.countStale();
    for (Input& input : m_inputs.all()) {
        input.ids.clear();
    }
    m_recording.restored(m_fleet);
    for (BatchObserver* const observer : m_observers) {
        observer->restored(m_fleet);
    }
}

std::vector<Entry> EngineCore::entries()
{
    return m_index.use(m_fleet, [](SortedIndex& index) { return index.entries(); });
}

SourceRunner* EngineCore::runner(SourceId id)
{
    const Input* const found = m_inputs.find(id);
    return found == nullptr ? nullptr : found->runner.get();
}

void EngineCore::stopSources()
{
    stop(m_inputs.all());
    announce(m_analyst.flush(true));
}

void EngineCore::stop(std::span<Input> inputs)
{
    for (Input& input : inputs) {
        input.runner->askToStop();
    }
    for (const bool live : {false, true}) {
        for (Input& input : inputs) {
            if (input.runner->isLive() != live) {
                continue;
            }
            while (live && m_error.empty() && !input.runner->ended()) {
                if (!step()) {
                    m_bell.waitUntil(WallClock::now() + 10ms);
                }
            }
            input.runner->stop();
            input.runner->discardWaiting();
        }
    }
}

Totals EngineCore::totalsWithKnownStale() const
{
    return {.updates = m_updates,
            .losses = m_inputs.losses(),
            .latency = m_meter.latency(),
            .seconds = m_meter.seconds(),
            .stations = static_cast<std::uint32_t>(m_fleet.names().size()),
            .stationsHolding = m_fleet.holding(),
            .staleStations = m_stale,
            .readingsHeld = m_index.size(),
            .clock = m_fleet.clock(),
            .received = m_inputs.received(),
            .deadline = m_meter.deadline(),
            .refused = m_admission.refused()};
}

Totals EngineCore::totals()
{
    m_stale = m_fleet.countStale();
    takeSample();
    return totalsWithKnownStale();
}

SnapshotPointer EngineCore::snapshot()
{
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->totals = totalsWithKnownStale();
    snapshot->expiry = m_settings.expiry;
    snapshot->sources = sources();
    snapshot->recording = recording();
    snapshot->error = m_error;
    snapshot->backend = m_index.status();
    snapshot->prediction = prediction();
    m_chronicle.describe(m_fleet, m_analyst.checks(), *snapshot);
    return snapshot;
}

} // namespace tidemark
