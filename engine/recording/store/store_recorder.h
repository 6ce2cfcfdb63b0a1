#pragma once

#include "engine/recording/recorder.h"
#include "engine/recording/store/segment_series.h"
#include "engine/recording/store/store_folder.h"
#include "engine/recording/store/store_status.h"

namespace tidemark {

/// Records into a store. It decides when to commit and when to begin a segment, and tries again after a failure.
/// Apart from recorder()'s own, its functions are for the engine thread, between batches.
class StoreRecorder {
public:
    /// What the store holds.
    struct Contents {
        StoreOnDisk onDisk;
        RecordingSettings settings;
        OutputsSoFar outputs = {};
        /// Whether playing it to its end gives the present fleets.
        bool hasTheFleets = true;
    };
    /// What the engine needs in order to go on from a commit, in bytes of its own.
    struct EngineData {
        std::string bookmarks;
        /// These seldom change.
        std::string notes;
    };

    /// `seconds` is the engine's running time. Nothing is on the disk before the first commit.
    StoreRecorder(StoreLock lock, KeepLimit limit, Contents contents, const Fleets& fleets, double seconds,
                  std::function<AnalysisState()> saveAnalysis, const Clock& clock);

    Recorder& recorder() const { return *m_recorder; }
    void sampled(TimingSample sample);

    /// Call it several times a second. `hasNews` says that the bookmarks or the notes have changed.
    bool commitIsDue(bool hasNews) const;
    /// Whether the next keyframe should begin a segment, which only commit() can do.
    bool segmentIsFull() const;
    /// `fleets` is null if they are not those that have been recorded, as in a warm-up. Returns an alert if writing has
    /// begun to fail, or works again.
    std::optional<Alert> commit(const EngineData& data, const Fleets* fleets);
    /// Returns once all is on the disk.
    void close(const EngineData& data, const Fleets* fleets);

    /// For all that has been recorded so far. Any thread may call it.
    Receipt receipt() const;
    StoreStatus status() const;

private:
    /// What the writing thread has done.
    struct Written {
        std::mutex mutex;
        StoreOnDisk onDisk;
        /// The number of the last commit that is on the disk.
        std::uint64_t commit = 0;
        /// What the newest segment took at its first commit.
        std::uint64_t firstBytes = 0;
        /// Bytes on the disk for each of the recorder's.
        double ratio = 1;
        bool isFailing = false;
    };

    void startRecorder(const Fleets& fleets, const RecordingSettings& settings, bool hasTheFleets);
    std::uint64_t unstoredUpdates() const;
    void requestCommit(const EngineData& data, bool isLast);
    void addTimings();
    bool segmentIsOld() const;
    bool segmentHasGrown() const;
    void startSegment(const Fleets& fleets);
    std::optional<Alert> followFailure(const Fleets* fleets);
    Alert alertOf(const std::string& message) const;

    StoreLock m_lock;
    const KeepLimit m_limit;
    const OutputsSoFar m_outputs;
    const std::function<AnalysisState()> m_saveAnalysis;
    const Clock& m_clock;
    const Instant m_started = m_clock.now();
    /// Adding it to the engine's running time gives the store's.
    double m_secondsBefore = 0;
    double m_seconds = 0;

    const std::shared_ptr<Written> m_written = std::make_shared<Written>();
    /// Commits are numbered from 1.
    std::atomic<std::uint64_t> m_commits = 0;
    mutable std::atomic<bool> m_receiptWaits = false;
    Instant m_lastCommit = m_started;
    std::uint64_t m_bytesAtCommit = 0;
    std::uint64_t m_updatesAtCommit = 0;
    std::optional<std::string> m_notes;
    std::vector<TimingSample> m_timings;

    /// As of the start of the present segment.
    std::uint64_t m_commitsBeforeSegment = 0;
    std::uint64_t m_bytesBeforeSegment = 0;
    Duration m_ageBeforeSegment{};

    /// These are about the present failure, if there is one.
    std::string m_error;
    Instant m_failingSince;
    Instant m_nextTry;
    /// The updates that earlier recorders could not store: in all, and before the present failure.
    std::uint64_t m_lost = 0;
    std::uint64_t m_lostBeforeFailure = 0;
    /// How many the store had when the present recorder began.
    std::uint64_t m_updatesBeforeRecorder = 0;

    /// It belongs to the recorder's writer, and only that one's jobs use it.
    SegmentSeries* m_series = nullptr;
    std::unique_ptr<Recorder> m_recorder;
};

} // namespace tidemark
