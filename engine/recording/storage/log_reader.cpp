#include "engine/recording/storage/log_reader.h"

#include <algorithm>
#include <system_error>

namespace tidemark {

LogReader::LogReader(const std::string& path, std::optional<Database> database)
    : m_file(std::fopen(path.c_str(), "re"), std::fclose), m_database(std::move(database))
{
    if (!m_file) {
        throw DatabaseError(DatabaseError::Kind::Other, std::generic_category().message(errno));
    }
    if (m_database) {
        m_database->execute("BEGIN"); // SQLite then locks the file once, instead of for every block.
    }
    const std::optional<BlockHeader> last = fetch("log", BlockKind::Log, INT64_MAX);
    if (last && fetch("log_head", BlockKind::Head, 0)) {
        m_end = last->end();
    } else {
        m_buffer = scan().head();
    }
    if (const std::optional<BlockHeader> header = checkBlock(m_buffer)) {
        const StoredBytes progress = std::span(m_buffer).subspan(sizeof(BlockHeader), header->size);
        m_head = {header->mark, {progress.begin(), progress.end()}};
        m_end = std::max(m_end, header->mark);
    }
}

const BlockScan& LogReader::scan()
{
    return m_scan ? *m_scan : m_scan.emplace(m_file.get());
}

std::optional<BlockHeader> LogReader::fetch(const std::string& table, BlockKind kind, std::uint64_t upTo)
{
    if (!m_database || m_scan) {
        return std::nullopt;
    }
    try {
        m_database->getBlockUpTo(table, static_cast<std::int64_t>(upTo), m_buffer);
    } catch (const DatabaseError&) {
        return std::nullopt;
    }
    const std::optional<BlockHeader> header = checkBlock(m_buffer);
    return header && header->kind == kind ? header : std::nullopt;
}

bool LogReader::load(std::uint64_t start)
{
    if (const std::optional<BlockHeader> header = fetch("log", BlockKind::Log, start);
        header && header->start <= start && start < header->end()) {
        m_loaded = std::span(m_buffer).subspan(sizeof(BlockHeader), header->size);
        m_loadedStart = header->start;
    } else {
        m_loaded = m_buffer = scan().bytesFrom(start);
        m_loadedStart = start;
    }
    return !m_loaded.empty();
}

bool LogReader::read(std::uint64_t start, std::uint64_t size, std::vector<std::byte>& bytes)
{
    bytes.clear();
    while (bytes.size() < size) {
        const std::uint64_t next = start + bytes.size();
        if ((next < m_loadedStart || next - m_loadedStart >= m_loaded.size()) && !load(next)) {
            return false;
        }
        const StoredBytes rest = m_loaded.subspan(next - m_loadedStart);
        const StoredBytes piece = rest.first(std::min(rest.size(), size - bytes.size()));
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    return true;
}

std::optional<std::uint64_t> LogReader::lookUp(std::uint64_t rowId)
{
    std::optional<std::uint64_t> start;
    try {
        if (m_database) {
            m_database->get("log_index", static_cast<std::int64_t>(rowId), [&](StoredRow row) { start = row.count(); });
        }
    } catch (const DatabaseError&) {
        m_indexFailed = true;
    }
    return start;
}

} // namespace tidemark
