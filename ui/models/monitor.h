#pragma once

#include "alerts_model.h"
#include "engine.h"
#include "sources_model.h"
#include "stations_model.h"

#include <QTimer>

namespace tidemark {

/// The window's side of the engine: it takes snapshots in, and hands them to the models and plots on a timer.
class Monitor : public QObject {
    Q_OBJECT

public:
    /// Throws GpuError. The observers must outlive it.
    explicit Monitor(EngineSettings settings, std::vector<BatchObserver*> observers = {});

    Engine& engine() { return m_engine; }
    SourcesModel& sources() { return m_sources; }
    StationsModel& stations() { return m_stations; }
    AlertsModel& alerts() { return m_alerts; }
    const Snapshot& snapshot() const { return *m_shown; }

    /// The source that the sources panel and the replay bar act on; null if there is none.
    const SourceStatus* selected() const;
    void select(SourceId id) { m_selected = id; }
    /// Whether this file is an input of any source.
    bool isPlaying(const std::string& path) const;

    /// Plays the simulated ocean until the user adds a source or edits this one.
    void startDemo(std::optional<double> speed = {});
    bool isDemo(SourceId id) const { return m_demo == id; }

    /// Throws UsageError.
    void add(const SourceSpec& spec);
    /// Like add(), but files, recordings and sources that have ended make way.
    void open(const SourceSpec& spec);
    /// A new speed alone takes effect at once; any other change starts the source over.
    void edit(const SourceStatus& source, const SourceSpec& spec);

    /// Marks its time on the plots and plots its station. A replay is paused there.
    void goTo(const Alert& alert);

signals:
    void frame(const tidemark::Snapshot& snapshot);

private:
    void showReceived();

    Engine m_engine;
    SourcesModel m_sources;
    StationsModel m_stations;
    AlertsModel m_alerts;
    QTimer m_timer;
    SnapshotPointer m_received;
    SnapshotPointer m_shown = std::make_shared<Snapshot>();
    std::optional<SourceId> m_demo;
    SourceId m_selected = 0;
};

} // namespace tidemark
