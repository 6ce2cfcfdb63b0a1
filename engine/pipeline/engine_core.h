#pragma once

#include "engine/analysis/predictor/replayed_outputs.h"
#include "engine/pipeline/batch_in_flight.h"
#include "engine/pipeline/channels/router.h"
#include "engine/pipeline/channels/shown_channels.h"
#include "engine/pipeline/engine_figures.h"
#include "engine/pipeline/index_stage.h"
#include "engine/pipeline/intake/intake.h"
#include "engine/pipeline/intake/lost_sources.h"
#include "engine/pipeline/joined_batch.h"
#include "engine/pipeline/output_stage.h"
#include "engine/pipeline/stage_threads.h"
#include "engine/pipeline/store/kept_store.h"
#include "engine/pipeline/stream_load.h"

namespace tidemark {

class RecordingReader;

/// Connects the engine's stages: intake, index, analysis, output and keeping. It is created, used and destroyed on the
/// engine thread. Under load the stages have different batches on different threads: see engine_core_admission.cpp
/// and engine_core_batches.cpp.
class EngineCore {
public:
    /// Sources notify `wakeSignal` when they have steps waiting.
    EngineCore(const EngineSettings& settings, const std::vector<BatchObserver*>& observers, WakeSignal& wakeSignal,
               const Clock& clock);
    EngineCore(const EngineCore&) = delete;
    EngineCore& operator=(const EngineCore&) = delete;
    ~EngineCore();

    /// Takes one batch from the next source that has steps waiting through the index, and leaves it to the later
    /// stages. Small batches of other sources may go with it. Returns false if no source has steps waiting.
    bool serveNextSource();
    /// Call it shortly before an update is expected after a sleep.
    void primeCaches();
    /// Does the work that real time brings, if it is due, and returns when it is due next.
    Instant tick();
    /// Stops all sources for good. The index is not used again.
    void fail(const std::string& error);
    /// Returns when no batch is in flight. The functions below need that, apart from done(), error(), predictor(),
    /// the functions for snapshots and the statuses of the sources, the backend and the recording.
    void drain();

    /// Replaces the source that has this id, if there is one.
    void setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source);
    void removeSource(SourceId id);
    /// Stops all sources, and applies what the live ones have received.
    void stopSources();

    void setExpiry(std::optional<Duration> expiry);
    void setPrediction(const PredictionSettings& settings);
    void recompilePredictor();
    /// See Engine::setRoster().
    void setRoster(std::shared_ptr<const Roster> roster);

    /// See Engine::changeAlarms().
    void changeAlarms(AlarmRequest request);
    /// As of the last tick or change.
    const std::shared_ptr<const AlarmList>& alarms() const { return m_alarms; }

    /// First stops any recording that is running. Throws std::runtime_error.
    void startRecording(const std::string& path, bool replace);
    void stopRecording();

    struct NewSource {
        SourceSpec spec;
        std::unique_ptr<Source> source;
    };
    /// For these three, see Engine.
    std::vector<std::string> openStore(StoreLock lock, KeepLimit limit, std::vector<NewSource> sources);
    std::vector<std::string> serveSources(std::vector<NewSource> sources);
    std::optional<StoreStatus> closeStore();

    FleetState saveState();
    void restoreState(FleetState state);
    /// Keeps the stations, but no history and nothing that the analysis has learnt.
    void startAnalysisOver();

    /// Every source has ended, or a source or the engine has failed.
    bool done() const { return failed() || m_intake.done(); }
    const std::string& error() const { return m_error; }
    PredictionStatus prediction() const;
    /// Only the settings and what it says of the predictor.
    PredictionStatus predictor() const;
    /// All samples since the start. There are none without snapshots.
    TimingRun timings() const;
    Totals totals();
    EngineFigures figures() const;
    /// Takes what a snapshot needs of the intake and the index. The function that it returns adds the rest. Call that
    /// at once if no batch is in flight, and otherwise through runAfterBatchesInFlight().
    std::function<SnapshotPointer()> beginSnapshot();
    /// Another thread runs the task, between two batches of the later stages. The index goes on. It must not throw.
    void runAfterBatchesInFlight(std::function<void()> task) { m_laterStages.startTask(std::move(task)); }

    const Channels& channels() const { return m_channels; }
    ShownChannels& shown() { return m_shown; }
    Intake& intake() { return m_intake; }
    IndexStage& index() { return m_index; }
    OutputStage& output() { return m_output; }

private:
    using PredictorStates = std::map<ChannelName, PredictorState>;

    bool takeFromNextSource();
    bool canOverlap(const Step& first) const;
    void followWarmUp(StepKind first);
    std::size_t batchLimit() const;
    SourceRunner* nextToAdmitEarly() const;
    void admitFrom(SourceRunner& source, std::size_t limit);
    std::optional<Readings> findReadingsInFlight(const Fleet& fleet, StationId station);
    void admitOtherSmallBatches();
    SourceRunner* nextWithABacklog() const;
    void startAdmittingAhead();
    void admitAhead();
    bool isAdmittingAhead() const { return m_aheadThread.finished() < m_aheadRuns; }
    void stopAdmittingAhead();
    void releaseFinished();
    void applyOwnBatch(const std::function<void(SourceRunner&, RoutedBatch&)>& admit);

    std::vector<StageThreads::Stage> laterStages();
    bool keyframeIsNear() const;
    void applyAdmitted();
    std::size_t applyJoined();
    void noteIndexed(BatchInFlight& batch);
    void fillRecordedOutputs(BatchInFlight& batch);
    void publish(const BatchInFlight& batch);
    void handOver(std::size_t batches, std::size_t steps);
    void awaitFleet();
    void abandonBatches();

    void renumberFleets();
    void announceOfEach(const std::function<std::vector<Alert>(Channel&)>& alertsOf);
    void flushAlerts(bool byWallClockToo);
    void processRecordedAlert(const SourceRunner& source, const Alert& alert, bool beforeTarget);
    void processRecordedState(SourceRunner& source, const AnalysisState& recorded);
    void processControlStep(SourceRunner& source, const Step& step);

    void configureStages(Predictor::Start start);
    void bindPredictorOutputs();
    void decideOnRecordedGroups();
    void applyExpiry(std::optional<Duration> expiry);
    void followPresets();
    void analysisSettingsChanged();
    Instant nextTick() const;
    void raiseAlertsByWallClock();
    void alertOfLostSources();
    void followOutOfService();
    bool holds(const AlarmKey& alarm, std::span<const SourceStatus> sources) const;
    void reviewAlarms();
    void takeSample();

    std::string fleetKey() const;
    std::vector<std::string> loadStoredState(RecordingReader& reader);
    void detach(SourceRunner& source);
    void holdStoredUnits();
    std::shared_ptr<Resumption> resumptionOf(const StoredSource& stored, const SourceSpec& spec) const;
    std::string dropStoredSource(SourceId id);
    std::vector<std::string> settleStoredSources(const std::vector<SourceSpec>& specs, std::vector<SourceId>& ids);
    void giveOrphansTo(SourceId source);
    bool isUnconfirmed(const SourceRunner& source) const
    {
        return m_store && m_store->unconfirmed.contains(source.id());
    }
    void confirm(SourceRunner& source);
    void collectBookmarks();
    enum class Commit { Now, IfDue, Last };
    void commitStore(Commit when = Commit::Now);

    void takeExpiryOfPreset(const SourceSpec& spec);
    void startSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source,
                     std::shared_ptr<Resumption> resumption);
    void stop(const std::vector<SourceRunner*>& sources);
    void retire(SourceRunner& source);
    void forgetStationsOf(SourceId source);
    void dropEmptyChannels();
    FleetState saveFleets(const std::function<FleetState(const Channel&)>& save) const;
    void replaceFleets(FleetState state, const PredictorStates& predictors);
    std::optional<PredictorState> predictorStateIn(const AnalysisState& saved) const;
    std::string channelsKey() const;
    std::string groupsKey() const;
    std::string positionsKey() const;
    AnalysisState saveAnalysisOf(const Channel& channel) const;
    std::vector<std::string> stateKeys() const;
    std::string predictorKey() const { return m_index.predictor().stateKey(m_settings.expiry, m_settings.precision); }
    AnalysisState saveAnalysis() const;
    void awaitGpu();

    bool failed() const { return !m_error.empty(); }
    RecordingSettings runDescription() const;
    RecordingSettings storeDescription() const;
    void addChannelsTo(RecordingSettings& described) const;
    Totals totalsOfIntake(const Fleet& fleet) const;
    void addTimings(Totals& totals) const;
    void addAnalysis(const Channel& channel, PredictionStatus& status) const;

    EngineSettings m_settings;
    const std::vector<BatchObserver*> m_observers;
    WakeSignal& m_wakeSignal;
    const Clock& m_clock;
    Channels m_channels;
    Router m_router;
    ShownChannels m_shown{m_channels, m_clock};

    /// How often admitAhead() has been started, and what it was last given.
    std::uint64_t m_aheadRuns = 0;
    std::size_t m_aheadBatchLimit = 0;
    std::atomic<std::size_t> m_mostAhead = 0;
    /// Notified when admitAhead() has admitted a batch, or has ended.
    WakeSignal m_aheadSignal;
    /// These come before the index, which waits for them if it fails while it is being created.
    StageThreads m_aheadThread;
    StageThreads m_laterStages;

    // The index comes first because its backend must outlive the sources' feeds.
    IndexStage m_index;
    LeadingUnits m_units;
    Intake m_intake;
    ReplayedOutputs m_replayed;
    OutputStage m_output;

    /// Batches are numbered from 0. These count the ones that have got so far.
    std::atomic<std::uint64_t> m_admitted = 0;
    std::atomic<std::uint64_t> m_indexed = 0;
    std::uint64_t m_released = 0;
    BatchesInFlight m_inFlight;
    /// Only a GPU with several sources has one.
    std::optional<JoinedBatch> m_joined;
    StreamLoad m_load;

    /// Set once a store has been opened.
    std::optional<KeptStore> m_store;
    std::uint64_t m_sourcesStarted = 0;
    LostSources m_lostSources;
    std::shared_ptr<const AlarmList> m_alarms = std::make_shared<AlarmList>();
    /// The recording whose alarms the board follows. It is one that has them, and that began as the only source.
    std::optional<SourceId> m_sourceOfRecordedAlarms;
    /// The expiry is not the user's. It came with a preset, and goes with it.
    bool m_expiryIsPresets = false;
    /// Since the fleet was last built anew, a recording has not been the only source.
    bool m_hasHadSeveralSources = false;
    std::string m_ruleWithoutSubject;
    std::string m_error;
};

} // namespace tidemark
