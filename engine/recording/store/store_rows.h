#pragma once

#include "engine/recording/store/segment_reader.h"

#include <deque>
#include <filesystem>

namespace tidemark {

/// The rows of a store, or of one of its segments, up to the last commit that there was when it was opened. It takes no
/// lock, so no reader can hold up the writer.
class StoreRows final : public RowStore {
public:
    /// Throws DatabaseError.
    explicit StoreRows(const std::string& path);

    bool hasOldFormat() const override { return false; }
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read) override;
    std::uint64_t endOfLatestRows(RecordedTable /*table*/) override { return 0; }
    bool hasMetDamage() const override { return m_hasMetDamage; }
    bool isStore() const override { return true; }
    std::uint64_t firstKey(RecordedTable table) const override;
    std::uint64_t droppedUpdates() const override;

    /// Empty if the store has no segment that can be read.
    const std::optional<StoreCommit>& lastCommit() const { return m_last; }
    /// The engine's notes as of that commit. They are empty if they are lost.
    std::string notes();
    /// All of its files, oldest first, also those that cannot be read.
    const std::vector<SegmentInfo>& files() const { return m_files; }

private:
    struct Segment {
        std::filesystem::path path;
        StoreCommit origin;
        /// Only the oldest are held open.
        OpenFile file;
    };

    void list(const std::filesystem::path& path);
    void add(const std::filesystem::path& path, std::uint64_t number);
    void findLastCommit();
    SegmentReader& readerOf(std::size_t segment);

    std::vector<Segment> m_segments;
    std::vector<SegmentInfo> m_files;
    std::optional<StoreCommit> m_last;
    /// The last few that were used, by their place in m_segments.
    std::deque<std::pair<std::size_t, std::unique_ptr<SegmentReader>>> m_readers;
    bool m_hasMetDamage = false;
};

} // namespace tidemark
