#pragma once

#include "engine/analysis/alerts/alarm_board.h"
#include "engine/fleet/admission.h"
#include "engine/history/snapshot_builder.h"
#include "engine/pipeline/timing_meter.h"
#include "engine/recording/recorder_host.h"
#include "engine/settings/engine_settings.h"

namespace tidemark {

class IndexStage;
class Channels;
struct Channel;

/// The output stage. It times each batch, and passes it to the recording, the caller's observers and the history.
class OutputStage {
public:
    OutputStage(const EngineSettings& settings, const std::vector<BatchObserver*>& observers, const Clock& clock);
    OutputStage(const OutputStage&) = delete;
    OutputStage& operator=(const OutputStage&) = delete;

    /// See SnapshotBuilder::indexed().
    void indexed(ChannelId channel, const AdmittedBatch& admitted, Instant answered);
    /// `queued` is how many steps were in the feed that the batch came from.
    void publish(const AppliedBatch& applied, std::size_t queued);
    /// For alerts between batches.
    void announce(const std::vector<Alert>& alerts, AlarmBoard::Origin origin = AlarmBoard::Origin::Engine);
    /// For alerts from before the target of a seek. The window lists them, and no output gets them.
    void list(const std::vector<Alert>& alerts, AlarmBoard::Origin origin = AlarmBoard::Origin::Engine);
    void restored(const Fleets& fleets);
    void renumbered(const Channel& channel, std::span<const StationId> oldIds);

    /// Whether timing samples go anywhere. If not, memory need not be measured for them.
    bool keepsSamples() const { return m_keepsHistory || m_recording.isRecording(); }
    void setMemoryUse(const MemoryUse& memoryUse) { m_memoryUse = memoryUse; }
    const MemoryUse& memoryUse() const { return m_memoryUse; }
    /// Ends the present timing sample.
    void takeSample(const Fleet& fleet);
    /// Lets the history sample the channels' distributions. Call it between batches.
    void sampleDistributions(IndexStage& index, const Channels& channels);

    /// An alert that groups a storm counts as all its cases.
    std::uint64_t alertCount() const { return m_alertCount; }

    /// Only an engine with a window or a store has alarms. These two return null for any other.
    AlarmBoard* alarms() { return m_alarms ? &*m_alarms : nullptr; }
    const AlarmBoard* alarms() const { return m_alarms ? &*m_alarms : nullptr; }
    void keepAlarms();

    TimingMeter& meter() { return m_meter; }
    const TimingMeter& meter() const { return m_meter; }
    RecorderHost& recording() { return m_recording; }
    const RecorderHost& recording() const { return m_recording; }
    SnapshotBuilder& history() { return m_history; }
    const SnapshotBuilder& history() const { return m_history; }

private:
    const bool m_keepsHistory;
    TimingMeter m_meter;
    RecorderHost m_recording;
    SnapshotBuilder m_history;
    /// The recording and the caller's observers.
    std::vector<BatchObserver*> m_observers;
    std::optional<AlarmBoard> m_alarms;
    MemoryUse m_memoryUse;
    std::uint64_t m_alertCount = 0;
};

} // namespace tidemark
