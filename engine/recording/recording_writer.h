#pragma once

#include "engine/core/clock.h"
#include "engine/recording/database.h"
#include "engine/recording/recording_format.h"

#include <condition_variable>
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
        /// Why it has stopped, if it has.
        std::string error;
    };

    /// Throws std::runtime_error if the file cannot be made, or exists and is not to be replaced.
    RecordingWriter(const std::string& path, bool replace, const RecordingSettings& settings);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter() { close(); }

    void setSettings(const RecordingSettings& settings);
    /// `newStations` take the next ids. The chunk has at least one step.
    void addChunk(std::vector<std::string> newStations, Chunk chunk, std::vector<OverviewPoint> overview);
    /// The parts added since the last chunk are the state before the next.
    void addKeyframePart(Chunk part);
    void addTiming(TimingSample sample);
    /// These return the id for the step that refers to it, which is added afterwards.
    std::uint32_t addAlert(const Alert& alert);
    std::uint32_t addAnalysisState(AnalysisState memory);

    /// Writes what is left and marks the recording as complete.
    void close();
    Status status() const;

private:
    struct Job {
        std::function<void()> write;
        std::size_t bytes = 0;
        Instant queued;
    };

    void enqueue(std::size_t bytes, std::function<void()> write);
    void run();
    void writeUntilClosed();
    void writeSettings(const RecordingSettings& settings);
    void commit();

    std::uint32_t m_alerts = 0;
    std::uint32_t m_analysisStates = 0;

    // The writing thread's, once it runs.
    /// A second handle on the file. It is closed after the database, because closing it drops SQLite's lock.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file{nullptr, std::fclose};
    std::optional<Database> m_database;
    RecordingProgress m_progress;
    Keyframe m_keyframe;
    std::uint64_t m_keyframeParts = 0;
    std::vector<SlowUpdate> m_slowest;

    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Job> m_jobs;
    std::size_t m_queuedBytes = 0;
    /// When the oldest job of the open transaction was queued.
    std::optional<Instant> m_uncommittedSince;
    bool m_closing = false;
    Status m_status;

    std::thread m_thread;
};

} // namespace tidemark
