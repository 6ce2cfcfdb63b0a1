#pragma once

#include "engine/pipeline/engine.h"
#include "ui/models/alarms/alarms_model.h"
#include "ui/models/alerts_model.h"
#include "ui/models/channels/channel_selection.h"
#include "ui/models/channels/station_groups.h"
#include "ui/models/gpu_sensors.h"
#include "ui/models/predictor/predictor_cost.h"
#include "ui/models/sources/source_change.h"
#include "ui/models/sources_model.h"
#include "ui/models/station_table.h"
#include "ui/models/view_state.h"

#include <QTimer>

namespace tidemark {

/// The window's side of the engine: it receives snapshots, and passes them to the models and plots at the frame rate.
class Monitor : public QObject {
    Q_OBJECT

public:
    /// The arguments are as for Engine. Frames are paced by real time, whatever the clock.
    explicit Monitor(EngineSettings settings, std::vector<BatchObserver*> observers = {},
                     Engine::Start start = Engine::Start::AtOnce, const Clock& clock = systemClock());

    Engine& engine() { return m_engine; }
    SourcesModel& sources() { return m_sources; }
    StationSelection& stations() { return m_stations; }
    ChannelSelection& channels() { return m_channels; }
    StationGroups& groups() { return m_groups; }
    StationPositions positions() const;
    AlertsModel& alerts() { return m_alerts; }
    AlarmsModel& alarms() { return m_alarms; }
    const Snapshot& snapshot() const { return *m_shown; }
    StationTable& table() { return m_table; }
    ViewState& view() { return m_view; }
    const GpuSensors& sensors() const { return m_sensors; }
    const PredictorCost& predictorCost() const { return m_predictorCost; }
    /// What the plots show: the latest snapshot, or the one at which the view was paused.
    const SnapshotPointer& inView() const { return m_viewed; }

    /// The source that the sources panel and the replay bar act on; null if there is none.
    const SourceStatus* selected() const;
    void select(SourceId id) { m_selected = id; }
    /// Null if the source has been removed.
    const SourceStatus* source(SourceId id) const;
    /// All sources but the demonstration.
    std::vector<SourceStatus> usersSources() const;
    bool isRecording() const { return m_shown->recording && m_shown->recording->running; }
    /// Empty unless a recording is running and a source has given it updates.
    const std::optional<SourceVariable>& recordedVariable() const { return m_recordedVariable; }
    /// Whether a rule, a limit, a predictor, a recording, an output or a cap may have been meant for one variable.
    bool expectsOneVariable() const;
    /// Whether this file is the roster, a source reads it, or the running recording writes it.
    bool isUsing(const std::string& path) const;

    /// Plays the simulated ocean until the user adds a source or edits this one.
    void startDemo(std::optional<double> speed = {});
    bool isDemo(SourceId id) const { return m_demo == id; }

    /// Throws UsageError.
    void add(const SourceSpec& spec);
    /// Like add(), but first removes the sources that the window shows.
    void open(const SourceSpec& spec);
    /// Removes every source, and plays these instead. Throws UsageError.
    void replaceSources(const std::vector<SourceSpec>& specs);
    /// Starts `spec` in the source's place. With another variable, the history starts over. Throws UsageError.
    void restart(SourceId id, const SourceSpec& spec, VariableMatch variable);

    /// Shows the alert's channel, marks its time on the plots and selects its station. A replay seeks to that time and
    /// pauses.
    void goTo(const Alert& alert);
    /// Shows the channel, and selects the station unless its name is empty.
    void bringIntoView(const ChannelName& channel, const std::string& station);

    /// Runs a part of showing a snapshot. If it throws, this emits displayFailed and returns false.
    bool tryToShow(const std::function<void()>& part);

signals:
    /// Something could not be shown. The engine goes on, and so do the frames.
    void displayFailed(const QString& cause);
    void frame(const tidemark::Snapshot& snapshot);
    /// Emitted when inView() changes.
    void viewed(const tidemark::SnapshotPointer& snapshot);

private:
    void showReceived();
    void showFailure(const SnapshotPointer& status, const QString& cause);
    void showStatus();
    void followChannelsAndGroups();
    void followRecording();
    void updateView();

    const bool m_hasOutputs;
    Engine m_engine;
    SourcesModel m_sources;
    StationSelection m_stations;
    ChannelSelection m_channels;
    StationGroups m_groups;
    /// For looking for new stations inside the outlines.
    TimeBudget m_takingIn{{.share = 0.02, .shortestPeriod = std::chrono::milliseconds(200)}};
    AlertsModel m_alerts;
    AlarmsModel m_alarms;
    StationTable m_table;
    ViewState m_view;
    GpuSensors m_sensors;
    PredictorCost m_predictorCost;
    /// Holds a received snapshot back until the next frame is due.
    QTimer m_timer;
    SnapshotPointer m_received;
    SnapshotPointer m_shown;
    SnapshotPointer m_viewed = m_shown;
    Instant m_nextFrame;
    std::optional<SourceId> m_demo;
    SourceId m_selected = 0;
    std::optional<SourceVariable> m_recordedVariable;
};

} // namespace tidemark
