#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/recording/recording_status.h"
#include "engine/recording/recording_writer.h"

namespace tidemark {

/// Turns what the engine applies into a recording's chunks and keyframes. It lives on the engine thread.
class Recorder final : public BatchObserver {
public:
    /// Starts from this fleet's state, at `startSeconds` of running time. `memory` gives that of the present, for
    /// keyframes. Throws std::runtime_error.
    Recorder(
        const std::string& path, bool replace, RecordingSettings settings, const Fleet& fleet, double startSeconds,
        std::function<AnalysisState()> saveAnalysis = [] { return AnalysisState(); });

    void applied(const AppliedBatch& applied) override;
    void restored(const Fleet& fleet) override;
    void alerted(const Alert& alert) override;
    /// The memory is not what the recorded updates lead to, so it is recorded as it is now.
    void analysisStateChanged();
    /// Also hands over what has been applied so far, so it must be called several times a second.
    void sampled(TimingSample sample);

    const RecordingSettings& settings() const { return m_settings; }
    void setSettings(const RecordingSettings& settings);

    void close();
    RecordingStatus status() const;

private:
    StationId numberOf(StationId station, const Fleet& fleet);
    void advanceTo(Time clock);
    void add(Chunk& chunk, StepKind kind, Time time, StationId number, std::span<const float> readings);
    void addState(const Fleet& fleet);
    void addAnalysisState(Chunk& chunk);
    void addKeyframe(const Fleet& fleet);
    void handOver();

    std::string m_path;
    RecordingSettings m_settings;
    RecordingWriter m_writer;
    double m_startSeconds;
    std::function<AnalysisState()> m_saveAnalysis;
    std::uint64_t m_analysisStateBytes = 0;
    std::size_t m_medianAt = 0;

    /// The recording's number for each name, and for each of the fleet's ids.
    std::unordered_map<std::string, StationId> m_numbers;
    std::vector<StationId> m_numberOfId;
    std::vector<std::string> m_newNames;

    Chunk m_chunk;
    std::vector<OverviewPoint> m_medians;
    std::optional<Time> m_position;
    /// The clock at m_position; nothing after a reset, until the next update.
    std::optional<Time> m_clock;
    std::uint64_t m_bytes = 0;
    std::uint64_t m_bytesAtKeyframe = 0;
    std::uint64_t m_updates = 0;
    bool m_failed = false;
    bool m_closed = false;
};

} // namespace tidemark
