#pragma once

#include "engine/recording/store/store_recorder.h"

namespace tidemark {

/// Holds the recorders of a recording and of a store while they run, and passes on to them what belongs there.
class RecorderHost final : public BatchObserver {
public:
    explicit RecorderHost(const Clock& clock = systemClock()) : m_clock(clock) {}

    bool running() const { return m_recorder != nullptr; }
    /// Takes Recorder's arguments. No recording may be running.
    void start(const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets,
               double startSeconds, std::function<AnalysisState()> saveAnalysis);
    void stop();
    /// Closes the file without the unfinished chunk. For use after an error, when stop() cannot be called.
    void abandon() { m_recorder.reset(); }
    /// Whether a recording runs or a store is written.
    bool isRecording() const { return m_recorder || m_store; }
    /// The status of the latest recording, which may have ended.
    std::optional<RecordingStatus> status() const;
    /// The settings of the running recording, or the defaults if none runs.
    RecordingSettings settings() const;

    /// Null unless a store is written.
    StoreRecorder* store() const { return m_store.get(); }
    /// It ends a warm-up, since the store begins with the state that there is. Call it before a source starts.
    void setStore(std::unique_ptr<StoreRecorder> store);

    /// While the only source rebuilds its state with warm-up steps, nothing is recorded. Those that come between
    /// updates, as from a broker's partitions, are recorded as they are: each run of them would otherwise cost a whole
    /// state.
    bool warmingUp() const { return m_warmingUp; }
    void startWarmUp() { m_warmingUp = !m_updatedSinceRestore; }
    /// If a warm-up was under way, records the state that it led to.
    void endWarmUp(const Fleets& fleets);

    void applied(const AppliedBatch& applied) override;
    /// See Recorder::keyframeIsDue().
    bool keyframeIsDue() const;
    /// Whether one is likely to be due once so many more bytes have been recorded.
    bool keyframeIsNear(std::uint64_t bytes) const;
    void addKeyframeIfDue(const Fleets& fleets);
    void restored(const Fleets& fleets);
    void fleetRenumbered() override;
    void alerted(const Alert& alert) override;
    Receipt receipt() const override { return m_store ? m_store->receipt() : alreadyArrived; }
    void analysisStateChanged();
    void setSettings(const RecordingSettings& settings);
    void sampled(const TimingSample& sample);

private:
    /// Either may be null.
    std::array<Recorder*, 2> recorders() const { return {m_recorder.get(), m_store ? &m_store->recorder() : nullptr}; }
    void forEachRecorder(const std::function<void(Recorder&)>& work) const;

    const Clock& m_clock;
    std::unique_ptr<Recorder> m_recorder;
    std::unique_ptr<StoreRecorder> m_store;
    std::optional<RecordingStatus> m_lastStatus;
    bool m_warmingUp = false;
    bool m_updatedSinceRestore = false;
};

} // namespace tidemark
