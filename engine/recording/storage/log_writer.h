#pragma once

#include "engine/recording/storage/log_layout.h"

namespace tidemark {

/// Appends rows to a new log, and cuts it into blocks with their parity.
class LogWriter {
public:
    /// Stores a whole block. What it throws is passed on.
    using PutBlock = std::function<void(const BlockHeader& header, StoredBytes block)>;

    explicit LogWriter(PutBlock putBlock) : m_putBlock(std::move(putBlock)) {}

    /// Returns where the row starts in the log.
    std::uint64_t put(RecordedTable table, std::uint64_t key, StoredBytes cells);
    /// Passes on the unfinished block.
    void flush();
    /// Passes on the parity of the unfinished group. Call it after flush().
    void flushParity();
    /// The log's length.
    std::uint64_t end() const { return m_end; }

private:
    void append(StoredBytes bytes, std::uint64_t nextRow);
    void finishBlock();
    void addBlockToParity(std::uint64_t start);
    void writeParity(std::uint64_t end);
    void writeBlock(const BlockHeader& header, StoredBytes content);

    PutBlock m_putBlock;
    std::uint64_t m_end = 0;
    /// The unfinished block, and where the first row from its start on begins.
    std::vector<std::byte> m_content;
    std::uint64_t m_firstRow = 0;
    /// The most content that fits in SQLite's last page. Blocks are cut to it, so that pages are full.
    std::size_t m_room = mostBlockContent;
    std::vector<std::byte> m_parity = std::vector<std::byte>(stripeBytes);
    std::vector<std::byte> m_block;
};

} // namespace tidemark
