#pragma once

#include "engine/recording/storage/block_scan.h"
#include "engine/recording/storage/log_writer.h"
#include "engine/recording/store/store_format.h"

#include <filesystem>

namespace tidemark {

/// Writes one segment: a log's blocks one after another, and at its end an index. No byte of a block is ever changed,
/// so the file can be read meanwhile. Everything here throws std::runtime_error.
class SegmentWriter {
public:
    /// Replaces any file of that name.
    explicit SegmentWriter(const std::filesystem::path& path);
    SegmentWriter(const SegmentWriter&) = delete;
    SegmentWriter& operator=(const SegmentWriter&) = delete;

    void put(RecordedTable table, std::uint64_t key, StoredBytes cells);
    /// Passes a large amount to the disk without waiting.
    void startWriting();
    /// Returns once all rows are on the disk.
    void sync();
    /// Adds the last parity and the index. Call it after sync().
    void seal();

    std::uint64_t bytes() const { return std::max(m_written + m_buffer.size(), m_zeroedTo); }
    bool isDeleted() const;

private:
    void addBlock(const BlockHeader& header, StoredBytes block);
    void addIndex();
    void writeAt(std::uint64_t offset, StoredBytes bytes);
    void writeBuffer();
    void zeroAhead();

    OpenFile m_file;
    /// Whether the file system counts a file's names. Some always say 0.
    bool m_countsNames = false;
    LogWriter m_log{std::bind_front(&SegmentWriter::addBlock, this)};
    /// The blocks that follow the first `m_written` bytes of the file.
    std::vector<std::byte> m_buffer;
    std::uint64_t m_written = 0;
    std::uint64_t m_synced = 0;
    std::uint64_t m_zeroedTo = 0;
    /// In the log's order. The first `m_placed` have their offsets in the file.
    std::vector<RowPlace> m_rows;
    std::size_t m_placed = 0;
};

} // namespace tidemark
