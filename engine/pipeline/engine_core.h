#pragma once

#include "engine/analysis/predictor/replayed_outputs.h"
#include "engine/pipeline/batch_in_flight.h"
#include "engine/pipeline/intake.h"
#include "engine/pipeline/lost_sources.h"
#include "engine/pipeline/output_stage.h"
#include "engine/pipeline/stage_threads.h"

namespace tidemark {

/// Connects the engine's four stages: intake, index, analysis and output. It is created, used and destroyed on the
/// engine thread. Under load the stages have different batches on different threads: see engine_core_batches.cpp.
class EngineCore {
public:
    /// Sources notify `wakeSignal` when they have steps waiting.
    EngineCore(const EngineSettings& settings, const std::vector<BatchObserver*>& observers, WakeSignal& wakeSignal,
               const Clock& clock);
    EngineCore(const EngineCore&) = delete;
    EngineCore& operator=(const EngineCore&) = delete;
    ~EngineCore();

    /// Takes one batch from the next source that has steps waiting through the index, and leaves it to the later
    /// stages. Returns false if none has.
    bool serveNextSource();
    /// Does the work that real time brings, if it is due, and returns when it is due next.
    Instant tick();
    /// Stops all sources for good. The index is not used again.
    void fail(const std::string& error);
    /// Returns when no batch is in flight. The functions below need that, apart from done(), error(), predictor()
    /// and the statuses of the sources, the backend and the recording.
    void drain();

    /// Replaces the source that has this id, if there is one.
    void setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source);
    void removeSource(SourceId id);
    /// Stops all sources, and applies what the live ones have received.
    void stopSources();

    void setExpiry(std::optional<Duration> expiry);
    void setPrediction(const PredictionSettings& settings);
    void recompilePredictor();

    /// First stops any recording that is running. Throws std::runtime_error.
    void startRecording(const std::string& path, bool replace);
    void stopRecording();

    FleetState saveState();
    void restoreState(FleetState state);

    /// Every source has ended, or a source or the engine has failed.
    bool done() const { return failed() || m_intake.done(); }
    const std::string& error() const { return m_error; }
    PredictionStatus prediction() const;
    /// Only the settings and what it says of the predictor.
    PredictionStatus predictor() const;
    /// All samples since the start. There are none without snapshots.
    TimingRun timings() const;
    Totals totals();
    /// SnapshotBuilder::finishSnapshot() must follow.
    std::shared_ptr<Snapshot> beginSnapshot();
    /// Has another thread run the task in the last stage, ahead of the next batch. It must not throw.
    void runInLastStage(std::function<void()> task);

    const Fleet& fleet() const { return m_fleet; }
    Intake& intake() { return m_intake; }
    IndexStage& index() { return m_index; }
    OutputStage& output() { return m_output; }

private:
    std::vector<StageThreads::Stage> laterStages();
    bool takeFromNextSource();
    bool canOverlap(const Step& first) const;
    void followWarmUp(StepKind first);
    void chooseBatch(SourceRunner& source);
    void admitChosen();
    void noteAdmitted();
    bool chooseEarly();
    void workBesideIndex();
    void applyAdmitted(bool admitsNext);
    void handOver(bool isSmall);
    void releaseFinished();
    void abandonBatches();

    void renumberFleet();
    void processRecordedAlert(const Alert& alert, bool beforeTarget);
    void processRecordedState(SourceRunner& source, const AnalysisState& recorded);
    void processControlStep(SourceRunner& source, const Step& step);

    void configureStages(Predictor::Start start);
    void bindPredictorOutputs();
    void applyExpiry(std::optional<Duration> expiry);
    void followPresets();
    void analysisSettingsChanged();
    void raiseAlertsByWallClock();
    void alertOfLostSources();
    void takeSample();

    void stop(const std::vector<SourceRunner*>& sources);
    void retire(SourceRunner& source);
    void forgetStationsOf(SourceId source);
    void replaceFleet(FleetState state, const std::optional<PredictorState>& predictor);
    std::vector<std::string> stateKeys() const;
    std::string predictorKey() const { return m_index.predictor().stateKey(m_settings.expiry, m_settings.precision); }
    AnalysisState saveAnalysis() const;
    void awaitGpu();

    bool failed() const { return !m_error.empty(); }
    RecordingSettings runDescription() const;
    /// All but the count of stale stations, which takes a walk over the fleet.
    Totals quickTotals() const;

    EngineSettings m_settings;
    const std::vector<BatchObserver*> m_observers;
    WakeSignal& m_wakeSignal;
    const Clock& m_clock;
    Fleet m_fleet;
    /// Runs workBesideIndex().
    StageThreads m_besideIndex;

    // The index comes first because its backend must outlive the sources' feeds.
    IndexStage m_index;
    LeadingUnits m_units;
    Intake m_intake;
    ReplayedOutputs m_replayed;
    Analysis m_analysis;
    OutputStage m_output;

    /// Batches are numbered from 0. These count the ones that have got so far.
    std::uint64_t m_admitted = 0;
    std::uint64_t m_indexed = 0;
    std::uint64_t m_released = 0;
    /// The next batch has been chosen, and workBesideIndex() is to admit it.
    bool m_admitsNext = false;
    BatchesInFlight m_inFlight;
    StageThreads m_laterStages;

    LostSources m_lostSources;
    /// The expiry is not the user's. It came with a preset, and goes with it.
    bool m_expiryIsPresets = false;
    std::string m_ruleWithoutSubject;
    std::string m_error;
};

} // namespace tidemark
