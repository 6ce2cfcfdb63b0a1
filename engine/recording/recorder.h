#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/fleet/fleets.h"
#include "engine/recording/recording_status.h"
#include "engine/recording/recording_writer.h"

#include <atomic>

namespace tidemark {

/// Turns what the engine applies into a recording's chunks and keyframes.
class Recorder final : public BatchObserver {
public:
    /// Starts from this fleet's state, at `startSeconds` of the engine's running time. `saveAnalysis` returns the
    /// current analysis state, for keyframes. Throws std::runtime_error.
    Recorder(
        const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets, double startSeconds,
        std::function<AnalysisState()> saveAnalysis = [] { return AnalysisState(); },
        const Clock& clock = systemClock());

    /// What a store's recording goes on from.
    struct Continuation {
        TimelineEnd timeline;
        /// How many rows of settings and how many updates it has.
        RecordingProgress progress;
        RecordingSettings settings;
        /// Whether playing it to its end gives the present fleets.
        bool hasTheFleets = true;
        /// Keyframes come at least this often, unless the state is large.
        std::uint64_t segmentBytes = 0;
        /// See TimelineEnd::age.
        Duration longestJump{};
    };
    /// Goes on in a store, with the start of a segment. The caller asks the writer for commits.
    Recorder(std::unique_ptr<RecordingWriter> writer, const Continuation& from, const Fleets& fleets,
             std::function<AnalysisState()> saveAnalysis, const Clock& clock);

    void applied(const AppliedBatch& applied) override;
    /// Any thread may ask. The fleet may be ahead of applied(), so a keyframe waits until the engine has caught up.
    bool keyframeIsDue() const { return m_keyframeIsDue; }
    /// About how many more bytes make one due. Any thread may ask.
    std::uint64_t bytesUntilKeyframe() const { return m_bytesUntilKeyframe; }
    /// The fleet must be that after the last batch.
    void addKeyframe(const Fleets& fleets);
    /// Records all that a segment must begin with.
    void addStartOfSegment(const Fleets& fleets);
    void restored(const Fleets& fleets);
    void fleetRenumbered() override;
    void alerted(const Alert& alert) override;
    /// Records the analysis state. Call it when something other than the recorded updates has changed that state.
    void analysisStateChanged();
    /// Also queues the unfinished chunk for writing, so it must be called several times a second.
    void sampled(TimingSample sample);

    /// Queues the unfinished chunk, and the settings if they have changed and `hasUpdates`.
    void flush(bool hasUpdates);
    const RecordingSettings& settings() const { return m_settings; }
    /// The next sample writes them, if it has updates. So a recording names nothing that gave it no update.
    void setSettings(const RecordingSettings& settings);

    void close();
    RecordingStatus status() const;

    // Between batches.
    RecordingWriter& writer() const { return *m_writer; }
    TimelineEnd timeline() const { return {m_position, m_dataClock, m_leap, m_age}; }
    std::uint64_t updates() const { return m_updates; }
    /// Of all chunks so far, as they are in memory.
    std::uint64_t bytes() const { return m_bytes + (m_position ? m_chunk.bytes() : 0); }
    std::uint64_t stateBytes() const { return m_analysisStateBytes + m_fleetBytes; }
    std::uint64_t bytesSinceKeyframe() const { return m_bytes - m_bytesAtKeyframe; }

private:
    bool isInStore() const { return m_segmentBytes > 0; }
    /// Chunks and the gaps between keyframes grow with a file. In a store they go by the size of a segment.
    std::uint64_t grown() const { return isInStore() ? 8 * m_segmentBytes : m_bytes; }
    void findMedianQuantile();
    void advanceTo(Time dataClock);
    void restartClockAt(Time dataClock);
    /// A station of some channel, as a step names it.
    struct Series {
        ChannelId channel = 0;
        StationId id = 0;
        const std::string& station;
        const std::string& variable;
        const std::string* group = nullptr;
        /// False for the steps of a plain batch.
        bool isRouted = false;

        std::string name() const;
    };
    /// What a series was last recorded as.
    struct Numbered {
        StationId number = noStation;
        const std::string* group = nullptr;
        std::optional<Location> location = std::nullopt;
    };

    /// Adds the step at the current position. It gets its number here.
    void addStep(RecordedStep step, const Series& series, Readings readings);
    void forEachState(const Fleets& fleets,
                      const std::function<void(RecordedStep, const Series&, Readings)>& visit) const;
    void setOutputNames(std::span<const std::string> names);
    /// Gives the last step this row, unless all its cells are empty.
    void addOutputs(std::span<const double> row);
    void addControlStep(Chunk& chunk, StepKind kind, std::uint32_t id);
    void addFleetState(const Fleets& fleets);
    void addAnalysisState(Chunk& chunk);
    void noteStateBytes(const AppliedBatch& applied, std::size_t step);
    void queueChunk();

    std::string m_path;
    RecordingSettings m_settings;
    /// The settings that were written last, and their number.
    RecordingSettings m_writtenSettings;
    std::uint64_t m_settingsNumber = 0;
    bool m_sampledUpdates = false;
    std::unique_ptr<RecordingWriter> m_writer;
    /// 0 unless it writes a store.
    std::uint64_t m_segmentBytes = 0;
    const Clock& m_clock;
    double m_startSeconds = 0;
    std::function<AnalysisState()> m_saveAnalysis;
    /// These are of the last one that was recorded.
    std::uint32_t m_analysisStateId = 0;
    std::uint64_t m_analysisStateBytes = 0;
    /// About what a keyframe takes for each channel, and for all.
    std::vector<std::uint64_t> m_bytesOfChannel;
    std::uint64_t m_fleetBytes = 0;
    /// The overview is of the first channel that has had an update.
    std::optional<ChannelId> m_overviewChannel;
    /// The position, among the quantiles, of the one nearest to the median.
    std::size_t m_medianQuantile = 0;

    /// By channel and id, since the last keyframe.
    std::vector<std::vector<Numbered>> m_numbered;
    /// Those of the chunk's last step that has any, while its batch lasts.
    Readings m_readingsToShare;
    Chunk m_chunk;
    /// The position and the median of each of the chunk's updates.
    std::vector<Time> m_updatePositions;
    ReadingBuffer m_medians;
    /// Empty until there is data. Steps from before that wait in m_chunk, and get the first position.
    std::optional<Time> m_position;
    /// The data's clock at m_position. After a reset it is empty until the next update.
    std::optional<Time> m_dataClock;
    /// The first position, and when it was taken.
    Time m_firstPosition;
    Instant m_firstInstant;
    ClockLeap m_leap;
    Duration m_age{};
    Duration m_longestJump{};
    std::uint64_t m_bytes = 0;
    std::uint64_t m_bytesAtKeyframe = 0;
    std::uint64_t m_keyframeSpacing = 0;
    /// status() may read it while another thread is in applied().
    std::atomic<std::uint64_t> m_updates = 0;
    std::atomic<bool> m_keyframeIsDue = false;
    std::atomic<std::uint64_t> m_bytesUntilKeyframe = 0;
    bool m_failed = false;
    bool m_closed = false;
};

} // namespace tidemark
