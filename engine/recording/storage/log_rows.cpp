#include "engine/recording/storage/log_rows.h"

namespace tidemark {

LogRows::LogRows(LogReader log) : m_log(std::move(log))
{
    walkFrom(m_log.head() ? m_log.head()->indexed : 0);
}

std::optional<RowHeader> LogRows::headerAt(std::uint64_t start)
{
    RowHeader header;
    if (!m_log.read(start, sizeof(header), m_bytes)) {
        return std::nullopt;
    }
    std::memcpy(&header, m_bytes.data(), sizeof(header));
    return header.size <= m_log.end() ? std::optional(header) : std::nullopt;
}

void LogRows::walkFrom(std::uint64_t start)
{
    m_walkedAll = start == 0;
    while (start < m_log.end()) {
        if (const std::optional<RowHeader> header = headerAt(start)) {
            m_walked[header->id] = start;
            start += sizeof(RowHeader) + header->size;
        } else {
            start = m_log.rowAfter(start);
        }
    }
}

std::optional<std::uint64_t> LogRows::startOf(std::uint64_t rowId)
{
    if (!m_walkedAll && !m_walked.contains(rowId)) {
        if (const std::optional<std::uint64_t> start = m_log.lookUp(rowId)) {
            return start;
        }
        walkFrom(0);
    }
    const auto found = m_walked.find(rowId);
    return found != m_walked.end() ? std::optional(found->second) : std::nullopt;
}

void LogRows::get(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    if (table == RecordedTable::Progress && m_log.head()) {
        read(m_decoder.decode(m_log.head()->progress));
        return;
    }
    const std::uint64_t id = rowIdOf(table, key);
    const std::optional<std::uint64_t> start = startOf(id);
    const std::optional<RowHeader> header = start ? headerAt(*start) : std::nullopt;
    if (!header || header->id != id || !m_log.read(*start + sizeof(RowHeader), header->size, m_bytes)) {
        throwDamaged("a row is lost");
    }
    read(m_decoder.decode(m_bytes));
}

bool LogRows::isWholeUpTo(RecordedTable table, std::uint64_t key)
{
    const std::optional<std::uint64_t> from = startOf(rowIdOf(table, key - 1));
    const std::optional<std::uint64_t> to = startOf(rowIdOf(table, key));
    if (!from || !to) {
        return false;
    }
    for (std::uint64_t start = *from; start < *to; start += m_bytes.size()) {
        if (!m_log.read(start, std::min(*to - start, parityGroupBytes), m_bytes)) {
            return false;
        }
    }
    return true;
}

std::uint64_t LogRows::endOfLatestRows(RecordedTable table)
{
    const std::uint64_t first = rowIdOf(table, 0);
    const auto after = m_walked.lower_bound(first + (std::uint64_t{1} << rowKeyBits));
    return after == m_walked.lower_bound(first) ? 0 : std::prev(after)->first - first + 1;
}

} // namespace tidemark
