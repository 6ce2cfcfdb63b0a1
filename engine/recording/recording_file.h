#pragma once

#include "engine/recording/row_target.h"
#include "engine/recording/storage/block_scan.h"
#include "engine/recording/storage/cell_codec.h"
#include "engine/recording/storage/database.h"
#include "engine/recording/storage/log_writer.h"

namespace tidemark {

/// A new recording in one SQLite file.
///
/// Most commits change only the log's last page. The head, the index and the parity of the unfinished group follow at
/// checkpoints, and a reader walks the log from the last of those on.
class RecordingFile final : public RowTarget {
public:
    /// Throws std::runtime_error if the file cannot be made, or exists and is not to be replaced.
    RecordingFile(const std::string& path, bool replace);
    /// Removes the file if nothing was ever committed.
    ~RecordingFile() override;

    void put(RecordedTable table, std::uint64_t key, StoredBytes cells) override;
    std::uint64_t commit(const RowCounts& counts) override;
    bool commitsAnywhere() const override { return true; }
    void startWriting() override;
    bool hasGrownByHalf() const override { return m_log.end() - m_committed > m_committed / 2 + logPageBytes; }
    std::string whyLost() override;

private:
    Database& database();
    void putBlock(const BlockHeader& header, StoredBytes block);
    void checkpoint(StoredBytes progress);
    bool stillHasFirstBlock();
    void checkNotLost();

    const std::string m_path;
    /// A second handle on the file. It is closed after the database, because closing it drops SQLite's lock.
    OpenFile m_file;
    /// Whether the file system counts a file's names, so that a deleted file can be told. Some always say 0.
    const bool m_countsNames;
    /// It is opened at its first use, so that a failure to do so removes the file.
    std::optional<Database> m_database;
    LogWriter m_log{std::bind_front(&RecordingFile::putBlock, this)};
    CellEncoder m_cells;

    /// The log's length at the last commit and at the last checkpoint.
    std::uint64_t m_committed = 0;
    std::uint64_t m_checkpointed = 0;
    std::uint64_t m_fileBytes = 0;
    /// The id and the start of each row since the last checkpoint.
    std::vector<std::pair<std::int64_t, std::int64_t>> m_unindexed;
    /// It holds the time of the start, so no other recording has the same.
    std::vector<std::byte> m_firstBlock;
    std::vector<std::byte> m_block;
};

} // namespace tidemark
