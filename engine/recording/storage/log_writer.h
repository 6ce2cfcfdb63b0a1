#pragma once

#include "engine/recording/storage/database.h"
#include "engine/recording/storage/log_layout.h"

namespace tidemark {

/// Appends rows to the log of a new recording. Everything here throws DatabaseError.
///
/// Most commits change only the log's last page. The head, the index and the parity of the unfinished group follow at
/// checkpoints, and a reader walks the log from the last of those on.
class LogWriter {
public:
    /// The file must exist and be empty.
    explicit LogWriter(const std::string& path);

    /// A row replaces any earlier one with that table and key.
    void put(RecordedTable table, std::uint64_t key, StoredBytes cells);
    /// `progress` is the cells of that row, which the head holds. The last commit is always a checkpoint.
    void commit(StoredBytes progress, bool last);

    /// Whether the file on the disk still has this log's first block, and not another program's bytes.
    bool stillHasFirstBlock();
    /// Whether the next commit would make the log over half as long again.
    bool hasGrownByHalf() const { return m_end - m_committed > m_committed / 2 + logPageBytes; }
    std::uint64_t fileBytes() { return m_database.integer("PRAGMA page_count") * logPageBytes; }

private:
    void append(StoredBytes bytes, std::uint64_t nextRow);
    void finishBlock();
    void addBlockToParity(std::uint64_t start);
    void writeParity(std::uint64_t end);
    void checkpoint(StoredBytes progress);
    void writeBlock(const std::string& table, const BlockHeader& header, StoredBytes content);

    Database m_database;
    /// The log's length: now, at the last commit and at the last checkpoint.
    std::uint64_t m_end = 0;
    std::uint64_t m_committed = 0;
    std::uint64_t m_checkpointed = 0;

    /// The unfinished block, and where the first row from its start on begins.
    std::vector<std::byte> m_content;
    std::uint64_t m_firstRow = 0;
    /// The most content that fits in the log's last page. Blocks are cut to it, so that pages are full.
    std::size_t m_room = mostBlockContent;

    std::vector<std::byte> m_parity = std::vector<std::byte>(stripeBytes);
    /// The id and the start of each row since the last checkpoint.
    std::vector<std::pair<std::int64_t, std::int64_t>> m_unindexed;
    std::vector<std::byte> m_block;
    /// It holds the time of the start, so no other recording has the same.
    std::vector<std::byte> m_firstBlock;
};

} // namespace tidemark
