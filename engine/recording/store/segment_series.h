#pragma once

#include "engine/recording/row_target.h"
#include "engine/recording/store/keep_limit.h"
#include "engine/recording/store/segment_writer.h"

namespace tidemark {

/// What is on the disk of a store that is being written.
struct StoreOnDisk {
    StoreCommit last;
    /// Oldest first.
    std::deque<SegmentInfo> segments;

    std::uint64_t bytes() const;
};

/// Writes a recording's rows into a store. It begins a new segment, and drops old ones as its limit says.
class SegmentSeries final : public RowTarget {
public:
    /// It is told of each commit, on the thread that writes.
    using OnCommit = std::function<void(const StoreOnDisk&)>;

    SegmentSeries(std::filesystem::path folder, KeepLimit limit, StoreOnDisk onDisk, OnCommit onCommit);
    ~SegmentSeries() override;

    /// The notes are written with the next commit, and again in each segment.
    void setNotes(std::string notes);
    /// Gives what the next commit says, apart from its counts.
    void describeNextCommit(StoreCommit commit) { m_next = std::move(commit); }
    /// Call it right after a commit. Any later row begins the next segment.
    void endSegment();

    void put(RecordedTable table, std::uint64_t key, StoredBytes cells) override;
    std::uint64_t commit(const RowCounts& counts) override;
    bool commitsAnywhere() const override { return false; }
    void startWriting() override;

private:
    SegmentWriter& segment();
    void putCommit(const StoreCommit& commit);
    void nameSegment();
    void dropOldSegments();

    const std::filesystem::path m_folder;
    const KeepLimit m_limit;
    StoreOnDisk m_onDisk;
    const OnCommit m_onCommit;

    std::optional<SegmentWriter> m_segment;
    /// The present segment's rows of commits, with its origin.
    std::uint64_t m_commits = 0;
    StoreCommit m_next;
    std::string m_notes;
    bool m_notesAreNew = false;
    CellEncoder m_cells;
};

} // namespace tidemark
