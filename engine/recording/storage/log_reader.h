#pragma once

#include "engine/recording/storage/block_scan.h"
#include "engine/recording/storage/database.h"

namespace tidemark {

/// Reads the bytes of a recording's log: through SQLite until that fails once, and from then on through a scan.
class LogReader {
public:
    struct Head {
        /// The index has all rows that begin before this.
        std::uint64_t indexed = 0;
        /// The cells of the row of progress.
        std::vector<std::byte> progress;
    };

    /// There is no database if SQLite cannot open the file. Throws DatabaseError if it cannot be opened at all.
    LogReader(const std::string& path, std::optional<Database> database);
    /// For a file of bare blocks.
    explicit LogReader(OpenFile file) : m_file(std::move(file)) { scan(); }

    /// Empty if it is lost.
    const std::optional<Head>& head() const { return m_head; }
    /// The log's length. It is 0 if the file holds no log.
    std::uint64_t end() const { return std::max(m_end, m_scan ? m_scan->end() : 0); }
    bool hasMetDamage() const { return m_scan || (m_database && m_database->hasMended()) || m_indexFailed; }

    /// Replaces `bytes`. Returns false if any of them are lost.
    bool read(std::uint64_t start, std::uint64_t size, std::vector<std::byte>& bytes);
    /// Where to go on after read() has failed here.
    std::uint64_t rowAfter(std::uint64_t start) { return scan().rowAfter(start); }
    /// Where the index says that a row begins. Returns nothing if the index is damaged there.
    std::optional<std::uint64_t> lookUp(std::uint64_t rowId);

private:
    const BlockScan& scan();
    /// Leaves the block in m_buffer. Returns nothing if SQLite gives none that is intact.
    std::optional<BlockHeader> fetch(const std::string& table, BlockKind kind, std::uint64_t upTo);
    /// Returns false if the byte at `start` is lost.
    bool load(std::uint64_t start);

    /// It is opened at once, since another file may take this one's name.
    OpenFile m_file;
    std::optional<Database> m_database;
    std::optional<BlockScan> m_scan;
    std::optional<Head> m_head;
    std::uint64_t m_end = 0;
    bool m_indexFailed = false;

    std::vector<std::byte> m_buffer;
    /// The part of m_buffer that holds the log from m_loadedStart on.
    StoredBytes m_loaded;
    std::uint64_t m_loadedStart = 0;
};

} // namespace tidemark
