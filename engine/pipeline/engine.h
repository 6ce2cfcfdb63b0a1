#pragma once

#include "applied_batch.h"
#include "engine_settings.h"
#include "snapshot.h"

#include <QObject>

namespace tidemark {

class EngineCore;

/// The handle of the engine thread, which alone touches the index and makes CUDA calls. Requests are carried out there
/// in the order they were made; only those that return something wait for it.
class Engine : public QObject {
    Q_OBJECT

public:
    /// Returns once the backend is open; throws GpuError if it is not. The observers must outlive the engine.
    explicit Engine(const EngineSettings& settings, std::vector<BatchObserver*> observers = {});
    ~Engine() override;

    const EngineSettings& settings() const { return m_settings; }
    const BackendInfo& backend() const { return m_backend; }

    /// Throws UsageError. An input that cannot be read shows as a failed source.
    SourceId addSource(const SourceSpec& spec);
    SourceId addSource(const SourceSpec& spec, std::unique_ptr<Source> source);
    /// Removes the source and starts another in its place.
    void replaceSource(SourceId id, const SourceSpec& spec);
    /// The stations that it was the last to update go with it.
    void removeSource(SourceId id);
    void setPaused(SourceId id, bool paused);
    void setSpeed(SourceId id, std::optional<double> speed);
    void setExpiry(std::optional<Duration> expiry);
    /// The stations whose traces snapshots carry.
    void watch(const std::vector<std::string>& stations);

    /// Allows one more snapshotReady. So at most one is in flight, and a slow window cannot slow the engine.
    void requestSnapshot();

    /// Whether every source has ended, or something has failed, by then.
    bool waitUntilDone(Duration timeout);
    /// Stops all sources after the updates applied so far, plus those that live ones have received.
    void stopSources();

    std::vector<SourceStatus> sources();
    Totals totals();
    /// Why the engine has stopped; empty unless it has.
    std::string error();
    std::vector<Entry> entries();
    std::vector<std::string> stationNames();

    /// The state after the last update applied. An engine of any backend that restores it gives the same results.
    FleetState saveState();
    void restoreState(FleetState state);

signals:
    void snapshotReady(const tidemark::SnapshotPointer& snapshot);

private:
    class Thread;

    void setSource(SourceId id, const SourceSpec& spec, std::unique_ptr<Source> source);

    EngineSettings m_settings;
    BackendInfo m_backend;
    SourceId m_lastSource = 0;
    std::unique_ptr<Thread> m_thread;
};

} // namespace tidemark
