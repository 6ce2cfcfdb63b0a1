#include "monitor.h"

#include "inputs.h"
#include "own_options.h"
#include "recent_files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace tidemark {
namespace {

EngineSettings withSnapshots(EngineSettings settings)
{
    settings.snapshots = true;
    return settings;
}

} // namespace

Monitor::Monitor(EngineSettings settings, std::vector<BatchObserver*> observers)
    : m_engine(withSnapshots(std::move(settings)), std::move(observers))
{
    connect(
        &m_engine, &Engine::snapshotReady, this, [this](const SnapshotPointer& snapshot) { m_received = snapshot; },
        Qt::QueuedConnection);
    connect(&m_stations, &StationsModel::chosenChanged, this, [this] { m_engine.watch(m_stations.chosen()); });
    connect(&m_timer, &QTimer::timeout, this, &Monitor::showReceived);
    m_timer.start(std::chrono::milliseconds(33));
    m_engine.requestSnapshot();
}

void Monitor::showReceived()
{
    if (!m_received) {
        return;
    }
    m_shown = std::exchange(m_received, nullptr);
    m_engine.requestSnapshot();
    m_sources.update(m_shown->sources);
    m_stations.update(m_shown->stationsKept, m_shown->newStations);
    m_alerts.update(*m_shown);
    emit frame(*m_shown);
}

const SourceStatus* Monitor::selected() const
{
    const auto found = std::ranges::find(m_shown->sources, m_selected, &SourceStatus::id);
    return found == m_shown->sources.end() ? nullptr : &*found;
}

bool Monitor::isPlaying(const std::string& path) const
{
    std::error_code missing;
    return std::ranges::any_of(m_shown->sources, [&](const SourceStatus& source) {
        return std::ranges::any_of(source.spec.inputs, [&](const std::string& input) {
            return std::filesystem::equivalent(pathOf(input), path, missing);
        });
    });
}

void Monitor::startDemo(std::optional<double> speed)
{
    m_demo = m_engine.addSource({{"sim:ocean"}, {}, speed, false});
}

void Monitor::add(const SourceSpec& spec)
{
    if (m_demo) {
        m_engine.removeSource(*std::exchange(m_demo, std::nullopt));
    }
    for (const SourceSpec& part : splitByKind(spec)) {
        m_engine.addSource(part);
    }
    addRecentFiles(spec);
}

void Monitor::open(const SourceSpec& spec)
{
    for (const SourceStatus& source : m_shown->sources) {
        if (source.ended() || source.info.seekable) {
            m_engine.removeSource(source.id);
        }
    }
    add(spec);
}

void Monitor::goTo(const Alert& alert)
{
    m_alerts.choose(alert.time());
    if (const std::string& station = alert.cases.front().station; !station.empty()) {
        m_stations.chooseAlso(station);
    }
    for (const SourceStatus& source : m_shown->sources) {
        if (source.info.seekable && source.info.span) {
            m_engine.setPaused(source.id, true);
            m_engine.seek(source.id, alert.time() + Duration(1));
        }
    }
}

void Monitor::edit(const SourceStatus& source, const SourceSpec& spec)
{
    SourceSpec oldAtNewSpeed = source.spec;
    oldAtNewSpeed.speed = spec.speed;
    if (spec == oldAtNewSpeed && source.state != SourceStatus::State::Failed) {
        m_engine.setSpeed(source.id, spec.speed);
        return;
    }
    if (isDemo(source.id)) {
        m_demo.reset();
    }
    const std::vector<SourceSpec> parts = splitByKind(spec);
    m_engine.replaceSource(source.id, parts.at(0));
    addRecentFiles(spec);
    for (const SourceSpec& part : std::span(parts).subspan(1)) {
        m_engine.addSource(part);
    }
}

} // namespace tidemark
