#pragma once

#include "engine/recording/recorder.h"

namespace tidemark {

/// Holds the recorder while a recording runs, and passes on to it what belongs in the recording.
class RecorderHost final : public BatchObserver {
public:
    explicit RecorderHost(const Clock& clock = systemClock()) : m_clock(clock) {}

    bool running() const { return m_recorder.has_value(); }
    /// Takes Recorder's arguments. No recording may be running.
    void start(const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets,
               double startSeconds, std::function<AnalysisState()> saveAnalysis);
    void stop();
    /// Closes the file without the unfinished chunk. For use after an error, when stop() cannot be called.
    void abandon() { m_recorder.reset(); }
    bool isRecording() const { return m_recorder.has_value(); }
    /// The status of the latest recording, which may have ended.
    std::optional<RecordingStatus> status() const;
    /// The settings of the running recording, or the defaults if none runs.
    RecordingSettings settings() const;

    /// While the only source rebuilds its state with warm-up steps, nothing is recorded. Those that come between
    /// updates, as from a broker's partitions, are recorded as they are: each run of them would otherwise cost a whole
    /// state.
    bool warmingUp() const { return m_warmingUp; }
    void startWarmUp() { m_warmingUp = !m_updatedSinceRestore; }
    /// If a warm-up was under way, records the state that it led to.
    void endWarmUp(const Fleets& fleets);

    void applied(const AppliedBatch& applied) override;
    /// See Recorder::keyframeIsDue().
    bool keyframeIsDue() const { return m_recorder && m_recorder->keyframeIsDue(); }
    /// Whether one is likely to be due once so many more bytes have been recorded.
    bool keyframeIsNear(std::uint64_t bytes) const { return m_recorder && bytes > m_recorder->bytesUntilKeyframe(); }
    void addKeyframeIfDue(const Fleets& fleets);
    void restored(const Fleets& fleets);
    void fleetRenumbered() override;
    void alerted(const Alert& alert) override;
    void analysisStateChanged();
    void setSettings(const RecordingSettings& settings);
    void sampled(const TimingSample& sample);

private:
    const Clock& m_clock;
    std::optional<Recorder> m_recorder;
    std::optional<RecordingStatus> m_lastStatus;
    bool m_warmingUp = false;
    bool m_updatedSinceRestore = false;
};

} // namespace tidemark
