#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/recording/recording_rows.h"

#include <deque>
#include <mutex>
#include <thread>

namespace tidemark {

/// Writes a recording on a thread of its own. It commits four times a second if its target allows that, and otherwise
/// when it is asked to. Its functions wait while the disk is behind. After a failure they do nothing, and the target
/// stays as of its last commit.
class RecordingWriter {
public:
    struct Status {
        /// Committed so far.
        std::uint64_t updates = 0;
        std::uint64_t bytes = 0;
        std::uint64_t commits = 0;
        /// Why writing has failed, or empty.
        std::string error;
    };

    /// Throws std::runtime_error if the file cannot be made, or exists and is not to be replaced.
    RecordingWriter(const std::string& path, bool replace, const RecordingSettings& settings,
                    const Clock& clock = systemClock());
    /// Goes on from those counts and names of outputs. The caller puts the settings.
    RecordingWriter(std::unique_ptr<RowTarget> target, const RowCounts& counts, OutputsSoFar outputs,
                    const Clock& clock);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter() { close(); }

    /// `number` is that of the last settings, which these then replace, or the next.
    void putSettings(std::uint64_t number, const RecordingSettings& settings);
    /// The chunk has at least one step.
    void addChunk(Chunk chunk, std::vector<OverviewPoint> overview, const ClockLeap& leap = {});
    /// The parts that are added between two chunks make up the keyframe for the second chunk.
    void addKeyframePart(Chunk part);
    void addTiming(TimingSample sample);
    /// These two return the id of the new row. The caller then adds a step that refers to that id.
    std::uint32_t addAlert(const Alert& alert);
    std::uint32_t addAnalysisState(AnalysisState analysis);

    /// `change` runs on the writing thread, in its turn.
    using Change = std::function<void(RecordingRows&)>;
    void post(Change change) { enqueue({std::move(change)}); }
    /// The same, with a commit after it.
    void commitAfter(Change change) { enqueue({std::move(change), 0, true}); }

    /// Writes what is left and marks the recording as complete.
    void close();
    Status status() const;

private:
    struct Job {
        Change write;
        std::size_t bytes = 0;
        bool commits = false;
    };

    /// Whether the engine waits if the job stays uncommitted for long.
    bool isTimed(const Job& job) const { return m_commitsAnywhere || job.commits; }
    void enqueue(Job job);
    bool diskIsBehind() const;
    Packing packingOf(const Chunk& chunk) const;
    void run();
    void writeUntilClosed();
    void runJob(Job job);
    Instant idleCommitDue() const;
    void commit();

    const Clock& m_clock;
    std::uint32_t m_alerts = 0;
    std::uint32_t m_analysisStates = 0;

    // Only the writing thread uses these, once it has started.
    std::unique_ptr<RowTarget> m_target;
    std::optional<RecordingRows> m_rows;
    /// The timed jobs since the last commit.
    std::size_t m_transactionJobs = 0;
    Instant m_commitDue = Instant::max();

    bool m_commitsAnywhere = true;
    BoundedQueue<std::vector<Job>> m_queue;

    /// Guards the three members below. It is locked inside the queue's own lock, never the other way round.
    mutable std::mutex m_mutex;
    std::size_t m_unwrittenBytes = 0;
    /// When each timed job that is not yet committed was queued, oldest first.
    std::deque<Instant> m_uncommitted;
    Status m_status;

    std::thread m_thread;
};

} // namespace tidemark
