#include "engine/recording/storage/log_writer.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

LogWriter::LogWriter(const std::string& path) : m_database(path, Database::Access::Write)
{
    // A rollback journal, not a write-ahead log: appended pages are then written once instead of twice, and a closed
    // recording is one file that opens anywhere.
    m_database.execute(fmt::format("PRAGMA page_size = {}; PRAGMA locking_mode = EXCLUSIVE;"
                                   "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; BEGIN;"
                                   "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                   logPageBytes, recordingApplicationId, recordingVersion, logSchema));
}

void LogWriter::put(RecordedTable table, std::uint64_t key, StoredBytes cells)
{
    const RowHeader header{rowIdOf(table, key), cells.size()};
    const std::uint64_t nextRow = m_end + sizeof(header) + cells.size();
    m_unindexed.emplace_back(header.id, m_end);
    append(std::as_bytes(std::span(&header, 1)), nextRow);
    append(cells, nextRow);
}

void LogWriter::append(StoredBytes bytes, std::uint64_t nextRow)
{
    while (!bytes.empty()) {
        const StoredBytes piece = bytes.first(std::min(bytes.size(), m_room - m_content.size()));
        m_content.insert(m_content.end(), piece.begin(), piece.end());
        m_end += piece.size();
        bytes = bytes.subspan(piece.size());
        if (m_content.size() == m_room) {
            finishBlock();
            m_firstRow = nextRow;
        }
    }
}

void LogWriter::finishBlock()
{
    const std::uint64_t start = m_end - m_content.size();
    writeBlock("log", {.kind = BlockKind::Log, .start = start, .mark = m_firstRow}, m_content);
    if (start == 0) {
        m_firstBlock = m_block;
    }
    addBlockToParity(start);

    constexpr std::size_t sqliteBytesPerRow = 16;
    constexpr std::size_t leastRoom = 64;
    const std::size_t used = m_content.size() + blockFrameBytes + sqliteBytesPerRow;
    m_room = m_room >= used + leastRoom ? m_room - used : mostBlockContent;
    m_content.clear();
}

void LogWriter::addBlockToParity(std::uint64_t start)
{
    for (StoredBytes rest = m_content; !rest.empty();) {
        const std::span<std::byte> into = std::span(m_parity).subspan(start % stripeBytes);
        const std::size_t size = std::min(rest.size(), into.size());
        addToParity(rest.first(size), into);
        rest = rest.subspan(size);
        start += size;
        if (start % parityGroupBytes == 0) {
            writeParity(start);
            std::ranges::fill(m_parity, std::byte{0});
        }
    }
}

/// Writes the parity of the group that holds the byte before `end`.
void LogWriter::writeParity(std::uint64_t end)
{
    const std::uint64_t group = (end - 1) / parityGroupBytes * parityGroupBytes;
    for (std::size_t column = 0; column < stripeBytes && group + column < end; column += mostBlockContent) {
        writeBlock("log_parity", {.kind = BlockKind::Parity, .start = group + column, .mark = end},
                   std::span(m_parity).subspan(column, std::min(mostBlockContent, end - group - column)));
    }
}

void LogWriter::writeBlock(const std::string& table, const BlockHeader& header, StoredBytes content)
{
    makeBlock(header, content, m_block);
    m_database.putBlock(table, static_cast<std::int64_t>(header.start), m_block);
}

bool LogWriter::stillHasFirstBlock()
{
    try {
        m_database.execute("PRAGMA shrink_memory"); // Otherwise SQLite would answer from its cache.
        m_database.getBlockUpTo("log", 0, m_block);
        return m_block == m_firstBlock;
    } catch (const DatabaseError& error) {
        return error.kind() == DatabaseError::Kind::Other; // A failing disk says nothing of what the file holds.
    }
}

void LogWriter::checkpoint(StoredBytes progress)
{
    if (m_end % parityGroupBytes != 0) {
        writeParity(m_end);
    }
    for (const auto& [id, start] : m_unindexed) {
        m_database.put("log_index", id, {start});
    }
    m_unindexed.clear();
    writeBlock("log_head", {.kind = BlockKind::Head, .mark = m_end}, progress);
    m_checkpointed = m_end;
}

void LogWriter::commit(StoredBytes progress, bool last)
{
    if (last) { // The head has no parity, so the log gets a copy.
        put(RecordedTable::Progress, 0, progress);
    }
    if (!m_content.empty()) {
        finishBlock();
        m_firstRow = m_end;
    }
    // At most this much of a recording that was never closed lacks parity.
    if (last || m_end - m_checkpointed > std::min(m_end / 16, parityGroupBytes)) {
        checkpoint(progress);
    }
    m_database.execute("COMMIT; BEGIN");
    m_committed = m_end;
}

} // namespace tidemark
