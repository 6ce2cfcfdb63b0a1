#pragma once

#include "engine/core/series/channel_name.h"
#include "engine/core/timing/timing_log.h"
#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"
#include "engine/pipeline/engine_figures.h"
#include "engine/settings/engine_settings.h"

#include <QObject>

namespace tidemark {

class EngineThread;
class SourceRunner;
class StoreLock;
struct KeepLimit;

/// The handle of the engine thread, which alone touches the index and makes CUDA calls. Requests are carried out there
/// in the order they were made; only those that return something wait for it.
///
/// A request lets the batches in flight finish first, which costs throughput. These do not, and so may be polled:
/// sources(), recording(), backendStatus() and predictor().
class Engine : public QObject {
    Q_OBJECT

public:
    /// A GPU is slow to start, above all if its driver has yet to compile the kernels.
    enum class Start { AtOnce, InBackground };

    /// Returns once the backend is open; throws GpuError if it is not, std::invalid_argument for bad settings, and
    /// without snapshots PredictorError. The observers and the clock must outlive the engine.
    ///
    /// If it starts in the background, requests queue up meanwhile. Those that return something wait, and throw in the
    /// constructor's place.
    explicit Engine(EngineSettings settings, std::vector<BatchObserver*> observers = {}, Start start = Start::AtOnce,
                    const Clock& clock = systemClock());
    ~Engine() override;

    /// Those that it started with, but with the expiry that was set last. A preset's expiry is never among them.
    const EngineSettings& settings() const { return m_settings; }
    /// Whether backend() would wait.
    bool isStarting() const;
    /// The backend that the engine started on.
    const BackendInfo& backend() const;
    /// The backend in use now. The CPU takes over if the GPU fails.
    BackendStatus backendStatus();

    /// Throws UsageError. An input that cannot be read shows as a failed source.
    SourceId addSource(const SourceSpec& spec);
    SourceId addSource(const SourceSpec& spec, std::unique_ptr<Source> source);
    /// Removes the source and starts another in its place.
    void replaceSource(SourceId id, const SourceSpec& spec);
    /// Like replaceSource, for a source that reads another variable. The history and what the analysis has learnt start
    /// over, also for the other sources, which keep their stations.
    void changeVariable(SourceId id, const SourceSpec& spec);
    /// Also removes the stations that this source was the last to update.
    void removeSource(SourceId id);
    void removeAllSources();
    void setPaused(SourceId id, bool paused);
    void setSpeed(SourceId id, std::optional<double> speed);
    /// Pauses the source, and applies its next update.
    void playOne(SourceId id);
    /// The next update is the first at or after this position, and its result is as if all before it had played.
    void seek(SourceId id, Time position);
    void setLoop(SourceId id, std::optional<TimeSpan> loop);
    void setExpiry(std::optional<Duration> expiry);
    /// Resets the count of missed deadlines.
    void setDeadline(std::optional<Duration> deadline);
    /// Throws std::invalid_argument. What goes wrong with the predictor shows in the status.
    /// Rules may also be on `recordedOutputs`.
    void setPrediction(const PredictionSettings& settings, const std::vector<std::string>& recordedOutputs = {});
    /// Compiles the predictor again, with the files that it includes, and starts it over if that succeeds.
    void recompilePredictor();
    PredictionStatus prediction();
    /// Only the settings and what it says of the predictor.
    PredictionStatus predictor();
    /// The stations that the engine holds move to their new groups at once, as they would with an update. One that the
    /// roster no longer gives a group goes back to its input's. The roster may be null. settings() keeps the first.
    void setRoster(std::shared_ptr<const Roster> roster);
    /// Acknowledges or mutes alarms, or takes stations out of service or puts them back. It does nothing unless the
    /// engine sends snapshots or has a store. Throws std::invalid_argument.
    void changeAlarms(AlarmRequest request);
    std::shared_ptr<const AlarmList> alarms();
    /// Chooses the channel that snapshots are of. While its variable has no station, they are of the first that has.
    /// While its group has none, they are of the whole fleet.
    void show(const ChannelName& channel);
    /// Chooses the channels of Snapshot::sideBySide.
    void showSideBySide(const std::vector<ChannelName>& channels);
    /// Chooses the stations whose traces snapshots carry. `places` gives each its StationTrace::place, which is by
    /// default its position in the list.
    void watch(const std::vector<std::string>& stations, const std::vector<std::size_t>& places = {});

    /// Records from the present state on. Throws std::runtime_error, also if the file exists and `replace` is false.
    void startRecording(const std::string& path, bool replace);
    /// The file is complete when a later request has been answered.
    void stopRecording();
    /// The status of the latest recording.
    std::optional<RecordingStatus> recording();

    /// Goes on from the state that the store ends with, records to it, and starts the sources as serveSources() does.
    /// Call it before anything else. Throws std::runtime_error, after which the engine is of no more use.
    std::vector<std::string> openStore(StoreLock lock, const KeepLimit& limit, const std::vector<SourceSpec>& specs);
    /// Makes these the sources of an engine with a store, which takes no others. One that is running as it is goes on.
    /// One that reads as an earlier one did gets its stations, and its place in the inputs that they share. The
    /// stations of all others leave the fleet. Returns what the user should be told. Throws as addSource() does, and
    /// then changes nothing.
    std::vector<std::string> serveSources(const std::vector<SourceSpec>& specs);
    /// Call it after stopSources(). Returns once all is on the disk, and nothing if there is no store.
    std::optional<StoreStatus> closeStore();

    /// The timings of this span of running time. They are kept only if snapshots are on.
    TimingRun timings(double fromSeconds, double toSeconds);

    /// Allows one more snapshotReady or snapshotFailed. So at most one is in flight, and a slow window cannot slow the
    /// engine. It does nothing unless the settings ask for snapshots.
    void requestSnapshot();
    /// The next snapshots carry the stations' names from the first on, as they do after one that has failed.
    void resendStationNames();

    /// Returns whether every source has ended, or something has failed, within the timeout.
    bool waitUntilDone(Duration timeout);
    /// Stops all sources after the updates applied so far, plus those that live ones have received.
    void stopSources();

    std::vector<SourceStatus> sources();
    Totals totals();
    EngineFigures figures();
    /// Why the engine has stopped; empty unless it has.
    std::string error();
    /// In order of first appearance. The first is that of a variable without a name, which may hold nothing.
    std::vector<ChannelName> channels();
    /// The stations on the roster or in a rule that have had no update, by name.
    std::vector<std::string> unheardStations();
    /// Both are empty if there is no such channel.
    std::vector<Entry> entries(const ChannelName& channel = {});
    std::vector<std::string> stationNames(const ChannelName& channel = {});

    /// The state after the last update applied. An engine of any backend that restores it gives the same results.
    FleetState saveState();
    void restoreState(FleetState state);

signals:
    void snapshotReady(const tidemark::SnapshotPointer& snapshot);
    /// Building or sending a snapshot has thrown, and the engine goes on. `status` has only the sources, the recording,
    /// the error, the backend and the prediction's status; it is null if even those could not be had.
    void snapshotFailed(const tidemark::SnapshotPointer& status, const QString& cause);

private:
    void setSource(SourceId id, const SourceSpec& spec, std::unique_ptr<Source> source);
    /// Does nothing if the source has been removed.
    void steer(SourceId id, const std::function<void(SourceRunner&)>& change);

    EngineSettings m_settings;
    SourceId m_lastSource = 0;
    std::unique_ptr<EngineThread> m_thread;
};

} // namespace tidemark
