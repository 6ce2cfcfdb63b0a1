#include "engine/recording/recording_file.h"

#include "engine/recording/recording_rows.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// A recorder holds a write lock from start to end.
bool isBeingRecorded(const std::string& path)
{
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct flock lock = {};
    lock.l_type = F_RDLCK;
    const bool locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}

bool hasName(std::FILE* file)
{
    struct stat status = {};
    return fstat(fileno(file), &status) != 0 || status.st_nlink > 0;
}

std::FILE* createEmptyFile(const std::string& path, bool replace)
{
    if (replace && isBeingRecorded(path)) {
        throw std::runtime_error("another run is still recording to it");
    }
    // The old file is unlinked rather than truncated, so that a program that is reading it can go on.
    if (replace && unlink(path.c_str()) != 0 && errno != ENOENT) {
        throw std::system_error(errno, std::generic_category());
    }
    std::FILE* const file = std::fopen(path.c_str(), "wxe");
    if (file == nullptr) {
        throw std::system_error(errno, std::generic_category());
    }
    return file;
}

} // namespace

RecordingFile::RecordingFile(const std::string& path, bool replace)
    : m_path(path), m_file(createEmptyFile(path, replace), std::fclose), m_countsNames(hasName(m_file.get()))
{
}

RecordingFile::~RecordingFile()
{
    m_database.reset(); // This rolls back what was not committed.
    if (m_committed == 0) {
        unlink(m_path.c_str());
    }
}

Database& RecordingFile::database()
{
    if (!m_database) {
        // A rollback journal, not a write-ahead log: appended pages are then written once instead of twice, and a
        // closed recording is one file that opens anywhere.
        m_database.emplace(m_path, Database::Access::Write)
            .execute(fmt::format("PRAGMA page_size = {}; PRAGMA locking_mode = EXCLUSIVE;"
                                 "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; BEGIN;"
                                 "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                 logPageBytes, recordingApplicationId, recordingVersion, logSchema));
    }
    return *m_database;
}

void RecordingFile::put(RecordedTable table, std::uint64_t key, StoredBytes cells)
{
    m_unindexed.emplace_back(rowIdOf(table, key), m_log.put(table, key, cells));
}

void RecordingFile::putBlock(const BlockHeader& header, StoredBytes block)
{
    const bool isLog = header.kind == BlockKind::Log;
    database().putBlock(isLog ? "log" : "log_parity", static_cast<std::int64_t>(header.start), block);
    if (isLog && header.start == 0) {
        m_firstBlock.assign(block.begin(), block.end());
    }
}

void RecordingFile::startWriting()
{
    sync_file_range(fileno(m_file.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool RecordingFile::stillHasFirstBlock()
{
    try {
        database().execute("PRAGMA shrink_memory"); // Otherwise SQLite would answer from its cache.
        database().getBlockUpTo("log", 0, m_block);
        return m_block == m_firstBlock;
    } catch (const DatabaseError& error) {
        return error.kind() == DatabaseError::Kind::Other; // A failing disk says nothing of what the file holds.
    }
}

std::string RecordingFile::whyLost()
{
    if (m_countsNames && !hasName(m_file.get())) {
        return "the file was deleted";
    }
    struct stat file = {};
    const bool shrunk = fstat(fileno(m_file.get()), &file) == 0 && std::cmp_less(file.st_size, m_fileBytes);
    return shrunk || !stillHasFirstBlock() ? "the file was emptied or overwritten" : "";
}

void RecordingFile::checkNotLost()
{
    if (const std::string cause = whyLost(); !cause.empty()) {
        throw LostFile(cause);
    }
}

void RecordingFile::checkpoint(StoredBytes progress)
{
    m_log.flushParity();
    for (const auto& [id, start] : m_unindexed) {
        database().put("log_index", id, {start});
    }
    m_unindexed.clear();
    makeBlock({.kind = BlockKind::Head, .mark = m_log.end()}, progress, m_block);
    database().putBlock("log_head", 0, m_block);
    m_checkpointed = m_log.end();
}

std::uint64_t RecordingFile::commit(const RowCounts& counts)
{
    checkNotLost(); // A commit would write into whatever has taken the recording's place.
    const bool isLast = counts.progress.closed;
    const StoredBytes progress = addProgress(counts.progress, m_cells.clear()).bytes();
    if (isLast) { // The head has no parity, so the log gets a copy.
        put(RecordedTable::Progress, 0, progress);
    }
    m_log.flush();
    // At most this much of a recording that was never closed lacks parity.
    if (isLast || m_log.end() - m_checkpointed > std::min(m_log.end() / 16, parityGroupBytes)) {
        checkpoint(progress);
    }
    database().execute("COMMIT; BEGIN");
    m_committed = m_log.end();
    m_fileBytes = database().integer("PRAGMA page_count") * logPageBytes;
    checkNotLost();
    return m_fileBytes;
}

} // namespace tidemark
