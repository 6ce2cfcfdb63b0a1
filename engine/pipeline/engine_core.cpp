#include "engine_core.h"

#include "cell_text.h"
#include "presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

EngineCore::EngineCore(const EngineSettings& settings, std::vector<BatchObserver*> observers, Doorbell& bell)
    : m_settings(settings), m_observers(std::move(observers)), m_bell(bell),
      m_backend(openBackend(settings.backend, settings.tuning)), m_index(m_backend->createIndex(settings.quantiles)),
      m_history(settings.quantiles.size())
{
}

EngineCore::~EngineCore()
{
    try {
        stopRecording();
    } catch (const std::exception&) {
        m_recorder.reset(); // This closes the file with what it has been given.
    }
}

bool EngineCore::step()
{
    bool any = false;
    for (Input& input : m_inputs) {
        any = (m_error.empty() && applyWaiting(input)) || any;
    }
    return any;
}

bool EngineCore::applyWaiting(Input& input)
{
    Feed& feed = input.runner->feed();
    std::span<const Arrival> arrivals = feed.waiting(std::min(m_settings.batchLimit, m_backend->fullBatch()));
    if (arrivals.empty()) {
        return false;
    }
    if (arrivals.front().kind == StepKind::Reset) {
        forgetStationsOf(input.runner->id());
        input.runner->countApplied(0, arrivals.front().position);
        feed.release(1);
        return true;
    }
    arrivals = {arrivals.begin(), std::ranges::find(arrivals, StepKind::Reset, &Arrival::kind)};

    m_headers.clear();
    m_steps.clear();
    const Time latestAllowed = input.runner->isLive() ? std::chrono::system_clock::now() + furthestAhead : Time::max();
    std::size_t updates = 0;
    for (const Arrival& arrival : arrivals) {
        const std::optional<StationId> station = accept(input, arrival, latestAllowed);
        if (!station) {
            continue;
        }
        const bool isUpdate = arrival.kind == StepKind::Update;
        for (std::optional<StationId> silent;
             isUpdate && m_settings.expiry && (silent = m_fleet.expire(*m_settings.expiry));) {
            m_headers.push_back({*silent, 0, 0});
            m_steps.push_back({false, m_fleet.station(*silent).lastTime, *m_fleet.clock(), {}, {}});
        }
        m_headers.push_back({*station, arrival.header.offset, arrival.header.count});
        // Another source may have stamped the same station later, and been served first.
        const Time time =
            arrival.stampedHere ? std::max(arrival.time, m_fleet.station(*station).lastTime) : arrival.time;
        m_fleet.admit(m_headers.back(), time, input.runner->id());
        m_steps.push_back({isUpdate, time, *m_fleet.clock(), arrival.since, arrival.summary});
        updates += isUpdate ? 1 : 0;
    }

    const Batch batch{m_headers, feed.readings()};
    const Instant started = WallClock::now();
    m_index->apply(batch, m_results);
    const Instant answered = WallClock::now();
    m_fleet.keep(batch);
    m_updates += updates;
    input.runner->countApplied(updates, arrivals.back().position);
    publish({m_steps, batch, m_results, started, answered, m_fleet});
    feed.release(arrivals.size());
    return true;
}

/// The update's station, or nothing if the update is dropped.
std::optional<StationId> EngineCore::accept(Input& input, const Arrival& arrival, Time latestAllowed)
{
    SourceRunner& source = *input.runner;
    const StationId own = arrival.header.station;
    const auto drop = [&](std::string_view cause) {
        source.countDropped([&, name = source.stationName(own)] {
            return fmt::format("the update of {} at {}: {}", inQuotes(name), formatTime(arrival.time), cause);
        });
        return std::nullopt;
    };
    if (arrival.time > latestAllowed) {
        return drop("that is more than an hour ahead of this machine's clock");
    }
    if (own >= input.ids.size()) {
        input.ids.resize(own + 1, maxStations);
    }
    StationId& station = input.ids[own];
    if (station == maxStations) {
        station = m_fleet.idOf(source.stationName(own), arrival.time).value_or(maxStations);
    }
    if (station == maxStations) {
        return drop("the limit on stations is reached");
    }
    if (source.isLive() && !arrival.stampedHere && arrival.time < m_fleet.station(station).lastTime) {
        return drop("it is older than the station's last");
    }
    if (source.isLive() && m_settings.expiry &&
        elapsed(latestAllowed - furthestAhead, arrival.time) > *m_settings.expiry &&
        !std::exchange(input.toldOfFastClock, true)) {
        source.note(
            fmt::format("the update of {} at {} is further ahead of this machine's clock than the expiry, so it "
                        "expires the other stations; set that sender's clock right",
                        inQuotes(source.stationName(own)), formatTime(arrival.time)));
    }
    return station;
}

void EngineCore::publish(const AppliedBatch& applied)
{
    m_meter.add(applied);
    if (m_recorder) {
        m_recorder->applied(applied);
    }
    for (BatchObserver* const observer : m_observers) {
        observer->applied(applied);
    }
    if (m_settings.snapshots) {
        m_history.add(applied);
    }
}

Instant EngineCore::sample()
{
    const Instant now = WallClock::now();
    if (now < m_meter.nextSampleDue()) {
        return m_meter.nextSampleDue();
    }
    if ((m_settings.snapshots || m_recorder) && m_error.empty()) {
        m_memory = m_backend->memoryUse(*m_index);
    }
    takeSample();
    if (m_settings.snapshots && now >= m_nextStaleCount) {
        const Instant before = WallClock::now();
        m_stale = m_fleet.countStale();
        // Counting walks the whole fleet, so a large one is counted less often.
        m_nextStaleCount = now + std::min<Duration>((WallClock::now() - before) * 500, 3s);
    }
    return m_meter.nextSampleDue();
}

void EngineCore::takeSample()
{
    TimingSample taken = m_meter.takeSample(m_memory);
    if (m_recorder) {
        m_recorder->setSettings(recordingSettings());
        m_recorder->sampled(taken);
    }
    if (m_settings.snapshots) {
        m_history.add(std::move(taken));
    }
}

/// With no source open, a running recording keeps what it says of the last ones.
RecordingSettings EngineCore::recordingSettings() const
{
    RecordingSettings settings = m_recorder ? m_recorder->settings() : RecordingSettings();
    settings.quantiles = m_settings.quantiles;
    settings.expiry = m_settings.expiry;
    settings.backend = backend().name();
    settings.device = backend().device;
    std::vector<std::string> titles;
    for (const SourceStatus& source : sources()) {
        const std::optional<double> speed = source.spec.speed;
        titles.push_back(titleOf(source.spec) + (speed ? " at speed " + formatSpeed(*speed) : ""));
        if (const Layout& layout = source.info.layout; !layout.values.empty()) {
            settings.valueName = fmt::format("{}", fmt::join(layout.values, ", "));
            settings.unit = layout.unit;
        }
    }
    if (!titles.empty()) {
        settings.workload = fmt::format("{}", fmt::join(titles, ", "));
        if (m_settings.batchLimit < m_backend->fullBatch()) {
            settings.workload += fmt::format(", batches of at most {}", m_settings.batchLimit);
        }
    }
    return settings;
}

void EngineCore::startRecording(const std::string& path, bool replace)
{
    if (!m_error.empty()) {
        throw std::runtime_error("cannot record, because the engine has stopped");
    }
    stopRecording();
    m_memory = m_backend->memoryUse(*m_index);
    takeSample();
    RecordingSettings settings = recordingSettings();
    settings.started = std::chrono::system_clock::now();
    m_recorder.emplace(path, replace, settings, m_fleet, m_meter.lastSampleSeconds());
    m_meter.startOverWithShortSamples();
}

void EngineCore::stopRecording()
{
    if (m_recorder) {
        takeSample();
        m_recorder->close();
        m_lastRecording = m_recorder->status();
        m_recorder.reset();
    }
}

std::optional<RecordingStatus> EngineCore::recording() const
{
    return m_recorder ? m_recorder->status() : m_lastRecording;
}

TimingRun EngineCore::timings() const
{
    return {"this run", backend(), recordingSettings().workload, m_history.timings(), {}};
}

void EngineCore::fail(const std::string& error)
{
    if (m_error.empty()) {
        m_error = error;
    }
    stopSources();
}

std::vector<EngineCore::Input>::iterator EngineCore::find(SourceId id)
{
    return std::ranges::find(m_inputs, id, [](const Input& input) { return input.runner->id(); });
}

void EngineCore::setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source)
{
    const auto old = find(id);
    if (old != m_inputs.end()) {
        retire(*old);
    }
    m_settings.expiry = m_settings.expiry ? m_settings.expiry : expiryOf(spec);
    Input input{std::make_unique<SourceRunner>(id, std::move(spec), std::move(source), *m_backend, m_bell,
                                               m_settings.snapshots),
                {}};
    (old != m_inputs.end() ? *old : m_inputs.emplace_back()) = std::move(input);
}

void EngineCore::removeSource(SourceId id)
{
    const auto old = find(id);
    if (old != m_inputs.end()) {
        retire(*old);
        m_inputs.erase(old);
    }
}

void EngineCore::retire(Input& input)
{
    stop({&input, 1});
    m_receivedByRemoved += input.runner->received();
    m_lossesOfRemoved += input.runner->losses();
    forgetStationsOf(input.runner->id());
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

void EngineCore::restoreState(FleetState state)
{
    Fleet fleet(std::move(state));
    m_index = m_backend->createIndex(m_settings.quantiles);
    m_history.restore(m_fleet, fleet, fleet.fill(*m_index));
    m_fleet = std::move(fleet);
    m_stale = m_fleet.countStale();
    for (Input& input : m_inputs) {
        input.ids.clear();
    }
    if (m_recorder) {
        m_recorder->restored(m_fleet);
    }
    for (BatchObserver* const observer : m_observers) {
        observer->restored(m_fleet);
    }
}

SourceRunner* EngineCore::runner(SourceId id)
{
    const auto found = find(id);
    return found == m_inputs.end() ? nullptr : found->runner.get();
}

void EngineCore::stopSources()
{
    stop(m_inputs);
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

bool EngineCore::done() const
{
    return !m_error.empty() ||
           std::ranges::all_of(m_inputs, [](const Input& input) { return input.runner->ended(); }) ||
           std::ranges::any_of(m_inputs, [](const Input& input) { return input.runner->failed(); });
}

std::vector<SourceStatus> EngineCore::sources() const
{
    std::vector<SourceStatus> sources(m_inputs.size());
    std::ranges::transform(m_inputs, sources.begin(), [](const Input& input) { return input.runner->status(); });
    return sources;
}

Totals EngineCore::totalsWithKnownStale() const
{
    Totals totals{.updates = m_updates,
                  .losses = m_lossesOfRemoved,
                  .latency = m_meter.latency(),
                  .seconds = m_meter.seconds(),
                  .stations = static_cast<std::uint32_t>(m_fleet.names().size()),
                  .stationsHolding = m_fleet.holding(),
                  .staleStations = m_stale,
                  .readingsHeld = m_index->size(),
                  .clock = m_fleet.clock(),
                  .received = m_receivedByRemoved};
    for (const Input& input : m_inputs) {
        totals.received += input.runner->received();
        totals.losses += input.runner->losses();
    }
    return totals;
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
    m_history.describe(m_fleet, *snapshot);
    return snapshot;
}

} // namespace tidemark
