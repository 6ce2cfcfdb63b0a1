#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/recording/recording_format.h"
#include "engine/recording/storage/cell_codec.h"
#include "engine/recording/storage/log_writer.h"

#include <cstdio>
#include <deque>
#include <mutex>
#include <thread>

namespace tidemark {

/// Writes a recording on a thread of its own, and commits four times a second. Its functions wait while the disk is
/// behind. After a failure they do nothing, and the file stays as of its last commit.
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

    /// Writes what is left and marks the recording as complete.
    void close();
    Status status() const;

private:
    struct Job {
        std::function<void()> write;
        std::size_t bytes = 0;
    };

    void enqueue(std::size_t bytes, std::function<void()> write);
    bool diskIsBehind() const;
    void run();
    void writeUntilClosed();
    void runJob(Job job);
    Instant idleCommitDue() const;
    void writeSettings(std::uint64_t number, const RecordingSettings& settings);
    void writeSteps(RecordedTable table, std::uint64_t key, const Chunk& chunk);
    void writeSlowest();
    /// Why what has been committed is no longer in the file, or empty.
    std::string whyLost();
    void checkNotLost();
    void commit();

    const Clock& m_clock;
    std::uint32_t m_alerts = 0;
    std::uint32_t m_analysisStates = 0;

    // Only the writing thread uses these, once it has started.
    /// A second handle on the file. It is closed after the log, because closing it drops SQLite's lock.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file{nullptr, std::fclose};
    /// Whether the file system counts a file's names, so that a deleted file can be told. Some always say 0.
    bool m_countsNames = false;
    std::uint64_t m_committedBytes = 0;
    std::optional<LogWriter> m_log;
    CellEncoder m_cells;
    RecordingProgress m_progress;
    Keyframe m_keyframe;
    std::uint64_t m_keyframeParts = 0;
    std::uint64_t m_alertsInChunks = 0;
    OutputsSoFar m_outputs;
    std::vector<SlowUpdate> m_slowest;
    /// The jobs since the last commit.
    std::size_t m_transactionJobs = 0;
    Instant m_commitDue = Instant::max();

    BoundedQueue<std::vector<Job>> m_queue;

    /// Guards the three members below. It is locked inside the queue's own lock, never the other way round.
    mutable std::mutex m_mutex;
    std::size_t m_unwrittenBytes = 0;
    /// When each job that is not yet committed was queued, oldest first.
    std::deque<Instant> m_uncommitted;
    Status m_status;

    std::thread m_thread;
};

} // namespace tidemark
