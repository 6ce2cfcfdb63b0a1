#include "ui/models/monitor.h"

#include "engine/outputs/files/output_guard.h"
#include "engine/pipeline/caught_fault.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"
#include "ui/models/channels/station_positions.h"
#include "ui/models/workspace/recent_files.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

EngineSettings withSnapshots(EngineSettings settings)
{
    settings.snapshots = true;
    return settings;
}

SnapshotPointer placeholderSnapshot(const Engine& engine, Engine::Start start)
{
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->starting = start == Engine::Start::InBackground;
    if (!snapshot->starting) {
        snapshot->backend.info = engine.backend();
    }
    return snapshot;
}

/// Gives a paused snapshot the traces of stations that were chosen during the pause. The traces that it already had
/// stay frozen.
SnapshotPointer withTracesOf(const Snapshot& paused, const Snapshot& latest)
{
    auto merged = std::make_shared<Snapshot>(paused);
    merged->revision = latest.revision;
    merged->traces = latest.traces;
    for (StationTrace& trace : merged->traces) {
        if (const auto old = std::ranges::find(paused.traces, trace.name, &StationTrace::name);
            old != paused.traces.end()) {
            const std::size_t place = trace.place;
            trace = *old;
            trace.place = place;
        }
    }
    if (latest.waterfallStation != paused.waterfallStation) {
        merged->waterfall = latest.waterfall;
        merged->waterfallStation = latest.waterfallStation;
    }
    return merged;
}

} // namespace

Monitor::Monitor(EngineSettings settings, std::vector<BatchObserver*> observers, Engine::Start start,
                 const Clock& clock)
    : m_hasOutputs(!observers.empty()),
      m_engine(withSnapshots(std::move(settings)), std::move(observers), start, clock), m_sources(clock),
      m_groups(m_engine.settings().rosterFile, m_engine.settings().roster), m_table(m_stations, clock),
      m_shown(placeholderSnapshot(m_engine, start))
{
    const auto receive = [this](const SnapshotPointer& snapshot) {
        m_received = snapshot;
        m_timer.start(std::chrono::floor<std::chrono::milliseconds>(std::max(m_nextFrame - WallClock::now(), {})));
    };
    connect(&m_engine, &Engine::snapshotReady, this, receive, Qt::QueuedConnection);
    connect(&m_engine, &Engine::snapshotFailed, this, &Monitor::showFailure, Qt::QueuedConnection);
    connect(&m_table, &StationTable::failed, this, [this](const QString& cause) {
        m_engine.resendStationNames();
        emit displayFailed(cause);
    });
    connect(&m_stations, &StationSelection::chosenChanged, this,
            [this] { m_engine.watch(m_stations.chosen(), m_stations.places()); });
    connect(&m_view, &ViewState::localTimeChanged, &m_alerts, &AlertsModel::setLocalTime);
    connect(&m_view, &ViewState::localTimeChanged, &m_alarms, &AlarmsModel::setLocalTime);
    connect(&m_view, &ViewState::pausedChanged, &m_table, &StationTable::setPaused);
    connect(&m_view, &ViewState::pausedChanged, this, &Monitor::updateView);
    followChannelsAndGroups();
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    connect(&m_timer, &QTimer::timeout, this, &Monitor::showReceived);
    m_engine.requestSnapshot();
}

void Monitor::followChannelsAndGroups()
{
    // A paused view holds only the channels that it had.
    connect(&m_channels, &ChannelSelection::wantedChanged, this, [this] {
        m_engine.show(m_channels.wanted());
        m_view.setPaused(false);
    });
    connect(&m_channels, &ChannelSelection::sideBySideChanged, this, [this] {
        m_engine.showSideBySide(m_channels.sideBySide());
        m_view.setPaused(false);
    });
    connect(&m_groups, &StationGroups::renamed, &m_channels, &ChannelSelection::renameGroup);
    connect(&m_groups, &StationGroups::changed, this, [this] {
        m_engine.setRoster(m_groups.inEffect());
        m_table.setRoster(m_groups.roster(), m_groups.inEffect());
    });
    m_table.setRoster(m_groups.roster(), m_groups.inEffect());
}

StationPositions Monitor::positions() const
{
    return positionsOf(*m_shown, *m_table.rows(), m_groups.roster().get());
}

void Monitor::showReceived()
{
    // After a late frame the next comes sooner, by up to half a period.
    constexpr std::chrono::milliseconds period(32);
    m_nextFrame = std::max(m_nextFrame, WallClock::now() - period / 2) + period;
    m_shown = std::exchange(m_received, nullptr);
    m_engine.requestSnapshot();
    tryToShow([this] { m_sensors.start(m_engine.backend().uuid); });
    const bool hasStations = tryToShow([this] {
        m_stations.update(m_shown->stationsKept, m_shown->newStations);
        m_table.update(*m_shown);
    });
    if (!hasStations) {
        m_engine.resendStationNames();
    }
    if (m_groups.hasOutlines()) {
        tryToShow([this] { m_takingIn.runIfDue(systemClock(), [this] { m_groups.takeIn(positions()); }); });
    }
    tryToShow([this] { m_alerts.update(*m_shown); });
    tryToShow([this] { m_alarms.update(m_shown->alarms); });
    m_predictorCost.update(*m_shown);
    showStatus();
    tryToShow([this] { updateView(); });
}

/// The plots keep the last snapshot, and the controls follow the status.
void Monitor::showFailure(const SnapshotPointer& status, const QString& cause)
{
    if (m_received) {
        m_timer.stop();
        showReceived();
    }
    m_engine.requestSnapshot();
    emit displayFailed(cause);
    if (!status) {
        return;
    }
    tryToShow([&] {
        auto merged = std::make_shared<Snapshot>(*m_shown);
        merged->sources = status->sources;
        merged->recording = status->recording;
        merged->error = status->error;
        merged->backend = status->backend;
        merged->prediction = status->prediction;
        merged->starting = false;
        m_shown = std::move(merged);
    });
    showStatus();
}

void Monitor::showStatus()
{
    tryToShow([this] {
        followRecording();
        m_sources.update(m_shown->sources, m_shown->usualGap);
    });
    tryToShow([this] { emit frame(*m_shown); });
}

bool Monitor::tryToShow(const std::function<void()>& part)
{
    const std::exception_ptr fault = faultIn(part);
    if (fault) {
        emit displayFailed(QString::fromStdString(causeOf(fault)));
    }
    return !fault;
}

void Monitor::followRecording()
{
    if (!isRecording()) {
        m_recordedVariable.reset();
        return;
    }
    for (const SourceStatus& source : m_shown->sources) {
        if (source.applied > 0 && (!m_recordedVariable || m_recordedVariable->names.empty())) {
            m_recordedVariable = variableOf(source);
        }
    }
}

void Monitor::updateView()
{
    if (!m_view.paused()) {
        m_viewed = m_shown;
    } else if (std::ranges::equal(m_viewed->traces, m_shown->traces, {}, &StationTrace::name, &StationTrace::name) ||
               m_shown->totals.stations == 0) {
        return;
    } else {
        m_viewed = withTracesOf(*m_viewed, *m_shown);
    }
    emit viewed(m_viewed);
}

const SourceStatus* Monitor::selected() const
{
    return source(m_selected);
}

const SourceStatus* Monitor::source(SourceId id) const
{
    const auto found = std::ranges::find(m_shown->sources, id, &SourceStatus::id);
    return found == m_shown->sources.end() ? nullptr : &*found;
}

std::vector<SourceStatus> Monitor::usersSources() const
{
    std::vector<SourceStatus> sources = m_shown->sources;
    std::erase_if(sources, [this](const SourceStatus& source) { return isDemo(source.id); });
    return sources;
}

bool Monitor::isUsing(const std::string& path) const
{
    const auto readsIt = [&](const SourceStatus& source) { return isAmongInputs(path, filesReadBy(source.spec)); };
    return std::ranges::any_of(m_shown->sources, readsIt) ||
           (m_groups.roster() && isAmongInputs(path, {m_groups.rosterFile()})) ||
           (isRecording() && isAmongInputs(path, {m_shown->recording->path}));
}

void Monitor::startDemo(std::optional<double> speed)
{
    m_demo = m_engine.addSource({{"sim:ocean"}, {}, speed, false});
}

void Monitor::add(const SourceSpec& spec)
{
    if (m_demo) {
        m_engine.removeSource(*std::exchange(m_demo, std::nullopt));
        m_view.backToLive();
    }
    for (const SourceSpec& part : splitByKind(spec)) {
        m_engine.addSource(part);
    }
    addRecentFiles(spec);
}

void Monitor::open(const SourceSpec& spec)
{
    for (const SourceStatus& source : m_shown->sources) {
        m_engine.removeSource(source.id);
    }
    add(spec);
    m_view.backToLive();
}

void Monitor::replaceSources(const std::vector<SourceSpec>& specs)
{
    m_demo.reset();
    m_engine.removeAllSources();
    for (const SourceSpec& spec : specs) {
        add(spec);
    }
    m_view.backToLive();
}

bool Monitor::expectsOneVariable() const
{
    const PredictionSettings& prediction =
        m_shown->starting ? m_engine.settings().prediction : m_shown->prediction.settings;
    return m_hasOutputs || m_engine.settings().memoryBytes || isRecording() || !prediction.rules.empty() ||
           !prediction.limits.empty() || !prediction.predictor.empty();
}

void Monitor::bringIntoView(const ChannelName& channel, const std::string& station)
{
    const bool isElsewhere = channel != m_shown->channel;
    if (isElsewhere) {
        m_channels.want(channel);
    }
    if (!station.empty()) {
        isElsewhere ? m_stations.setChosen(station, true) : m_stations.chooseAlso(station);
    }
}

void Monitor::goTo(const Alert& alert)
{
    m_alerts.choose(alert.time());
    bringIntoView(alert.isAboutTidemark() ? m_shown->channel : ChannelName{alert.variable, alert.group},
                  alert.cases.front().station);
    for (const SourceStatus& source : m_shown->sources) {
        if (source.info.seekable && source.info.span) {
            m_engine.setPaused(source.id, true);
            m_engine.seek(source.id, alert.time() + Duration(1));
        }
    }
}

void Monitor::restart(SourceId id, const SourceSpec& spec, VariableMatch variable)
{
    const std::vector<SourceSpec> parts = splitByKind(spec);
    if (variable == VariableMatch::Different) {
        m_engine.changeVariable(id, parts.at(0));
    } else {
        m_engine.replaceSource(id, parts.at(0));
    }
    if (isDemo(id)) {
        m_demo.reset();
    }
    m_view.backToLive();
    addRecentFiles(spec);
    for (const SourceSpec& part : std::span(parts).subspan(1)) {
        m_engine.addSource(part);
    }
}

} // namespace tidemark
