#pragma once

#include "analyst.h"
#include "batch_pace.h"
#include "chronicle.h"
#include "durable_index.h"
#include "engine_settings.h"
#include "input_list.h"
#include "predictor_host.h"
#include "recorder_host.h"
#include "timing_meter.h"

namespace tidemark {

/// What the engine thread owns and does. It is made, used and destroyed on that thread, and takes no locks of its own.
class EngineCore {
public:
    EngineCore(const EngineSettings& settings, std::vector<BatchObserver*> observers, Doorbell& bell);
    EngineCore(const EngineCore&) = delete;
    EngineCore& operator=(const EngineCore&) = delete;
    ~EngineCore();

    const BackendInfo& backend() const { return m_index.status().info; }
    const BackendStatus& backendStatus() const { return m_index.status(); }

    /// Applies what is waiting, at most one batch from each source. False if nothing was. For a window it stops early
    /// after some milliseconds, and the next call goes on with the source whose turn it is.
    bool step();
    /// Takes a performance sample if one is due, and returns when the next will be.
    Instant sample();
    /// Stops all sources for good; the index is not used again.
    void fail(const std::string& error);

    /// Replaces the source that has this id, if there is one.
    void setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source);
    void removeSource(SourceId id);
    /// Null if it has been removed.
    SourceRunner* runner(SourceId id);
    /// Stops all sources, and applies what the live ones have received.
    void stopSources();

    void setExpiry(std::optional<Duration> expiry);
    void setPrediction(const PredictionSettings& settings);
    PredictionStatus prediction() const;
    void watch(std::vector<std::string> stations, std::vector<std::size_t> places = {})
    {
        m_chronicle.watch(std::move(stations), std::move(places));
    }
    void setDeadline(std::optional<Duration> deadline) { m_meter.setDeadline(deadline); }

    /// Stops any recording that is running first. Throws std::runtime_error.
    void startRecording(const std::string& path, bool replace);
    void stopRecording();
    /// Of the latest recording.
    std::optional<RecordingStatus> recording() const { return m_recording.status(); }
    /// Since the start; there are no samples without snapshots. The slowest are left to TimingRun::cut().
    TimingRun timings() const;

    FleetState saveState();
    void restoreState(FleetState state);
    std::vector<Entry> entries();
    const Fleet& fleet() const { return m_fleet; }

    /// Every source has ended, or one of them or the engine has failed.
    bool done() const { return !m_error.empty() || m_inputs.done(); }
    const std::string& error() const { return m_error; }
    std::vector<SourceStatus> sources() const { return m_inputs.statuses(); }
    Totals totals();
    SnapshotPointer snapshot();
    bool hasMoreToTell() const { return m_chronicle.hasMoreToTell(); }

private:
    std::size_t longestBatch() const;
    bool applyWaiting(Input& input);
    void applyAlone(Input& input, const Arrival& arrival);
    void takeMedians();
    void publish(const AppliedBatch& applied, std::size_t waiting);
    void retire(Input& input);
    void stop(std::span<Input> inputs);
    void forgetStationsOf(SourceId source);
    void takeSample();
    void measureMemory();
    void awaitGpu();
    void useQuantiles(const Quantiles& quantiles);
    void configurePrediction(Predictor::Start start);
    void followPredictor();
    void settingsChanged();
    void tick(Instant now);
    void announce(const std::vector<Alert>& alerts);
    RecordingSettings recordingSettings() const;
    Totals totalsWithKnownStale() const;

    EngineSettings m_settings;
    std::vector<BatchObserver*> m_observers;
    Doorbell& m_bell;
    /// Its quantiles are the user's, and after them the median if only the forecast needs it.
    DurableIndex m_index;
    std::size_t m_medianAt = 0;
    Fleet m_fleet;
    InputList m_inputs;
    std::string m_error;

    // Of the batch being applied.
    Admission m_admission;
    BatchPace m_pace;
    Results m_results;
    std::vector<float> m_medians;

    PredictorHost m_predictor;
    Analyst m_analyst;
    std::vector<std::string> m_outputs;
    std::string m_ruleWithoutSubject;
    std::uint64_t m_alerts = 0;
    Instant m_lastAnswer;

    Chronicle m_chronicle;
    TimingMeter m_meter;
    MemoryUse m_memory;
    RecorderHost m_recording;
    std::uint64_t m_updates = 0;
    std::uint32_t m_stale = 0;
    Instant m_nextStaleCount;
};

} // namespace tidemark
