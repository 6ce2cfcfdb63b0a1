#pragma once

#include "engine/recording/recorder.h"

namespace tidemark {

/// Holds the recorder while a recording runs, and passes on to it what belongs in the recording.
class RecorderHost final : public BatchObserver {
public:
    bool running() const { return m_recorder.has_value(); }
    /// See Recorder. None may be running.
    void start(const std::string& path, bool replace, RecordingSettings settings, const Fleet& fleet,
               double startSeconds, std::function<AnalysisState()> saveAnalysis);
    void stop();
    /// Closes the file with what it has been given, when stop() cannot be reached.
    void abandon() { m_recorder.reset(); }
    /// Of the latest recording.
    std::optional<RecordingStatus> status() const;
    /// Those of the running recording, or else empty ones.
    RecordingSettings settings() const;

    /// While the only source recalls what lies before a seek's target, nothing is recorded.
    bool warmingUp() const { return m_warmingUp; }
    void startWarmUp() { m_warmingUp = true; }
    /// Records the state that the warmingUp has led to, if there was any.
    void endWarmUp(const Fleet& fleet);

    void applied(const AppliedBatch& applied) override;
    void restored(const Fleet& fleet) override;
    void alerted(const Alert& alert) override;
    void analysisStateChanged();
    void setSettings(const RecordingSettings& settings);
    void sampled(const TimingSample& sample);

private:
    std::optional<Recorder> m_recorder;
    std::optional<RecordingStatus> m_last;
    bool m_warmingUp = false;
};

} // namespace tidemark
