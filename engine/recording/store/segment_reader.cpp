#include "engine/recording/store/segment_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace tidemark {

SegmentReader::SegmentReader(std::FILE* file)
    : m_file(fdopen(fcntl(fileno(file), F_DUPFD_CLOEXEC, 0), "r"), std::fclose),
      m_descriptor(m_file ? fileno(m_file.get()) : -1)
{
    if (!m_file) {
        throw DatabaseError(DatabaseError::Kind::Other, "too many files are open");
    }
}

/// Leaves the block in m_block.
std::optional<BlockHeader> SegmentReader::readBlock(std::uint64_t fileOffset)
{
    m_block.resize(blockFrameBytes + mostBlockContent);
    const ssize_t size = pread(m_descriptor, m_block.data(), m_block.size(), static_cast<off_t>(fileOffset));
    return checkBlock(std::span(m_block).first(std::max<ssize_t>(size, 0)));
}

/// Leaves the row in m_bytes, with its header.
bool SegmentReader::readRow(const RowPlace& place)
{
    m_bytes.clear();
    RowHeader row;
    for (std::uint64_t offset = place.fileOffset; m_bytes.size() < sizeof(row) + row.size;) {
        const std::optional<BlockHeader> block = readBlock(offset);
        if (!block) {
            return false;
        }
        offset += blockFrameBytes + block->size;
        if (block->kind == BlockKind::Parity) {
            continue;
        }
        const std::uint64_t next = place.start + m_bytes.size();
        if (block->kind != BlockKind::Log || next < block->start || next >= block->end()) {
            return false;
        }
        const StoredBytes rest =
            std::span(m_block).subspan(sizeof(BlockHeader), block->size).subspan(next - block->start);
        m_bytes.insert(m_bytes.end(), rest.begin(), rest.end());
        if (m_bytes.size() >= sizeof(row)) {
            std::memcpy(&row, m_bytes.data(), sizeof(row));
        }
    }
    m_bytes.resize(sizeof(row) + row.size);
    return row.id == place.id && m_bytes.size() >= sizeof(row);
}

std::vector<RowPlace> SegmentReader::readIndex()
{
    constexpr auto endBytes = static_cast<off_t>(blockFrameBytes + sizeof(std::uint64_t));
    const std::optional<BlockHeader> end = readBlock(std::max<off_t>(lseek(m_descriptor, 0, SEEK_END) - endBytes, 0));
    if (!end || end->kind != BlockKind::End) {
        return {};
    }
    std::uint64_t indexBytes = 0;
    std::memcpy(&indexBytes, &m_block[sizeof(BlockHeader)], sizeof(indexBytes));

    m_bytes.clear();
    for (std::uint64_t offset = end->start; m_bytes.size() < indexBytes;) {
        const std::optional<BlockHeader> block = readBlock(offset);
        if (!block || block->kind != BlockKind::Index) {
            return {};
        }
        std::ranges::copy(std::span(m_block).subspan(sizeof(BlockHeader), block->size), std::back_inserter(m_bytes));
        offset += blockFrameBytes + block->size;
    }
    std::vector<RowPlace> places;
    m_decoder.decode(m_bytes).array(places);
    return places;
}

const std::vector<RowPlace>& SegmentReader::index()
{
    return m_index ? *m_index : m_index.emplace(readIndex());
}

LogRows& SegmentReader::scan()
{
    return m_scan ? *m_scan : m_scan.emplace(LogReader(std::move(m_file)));
}

void SegmentReader::get(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    const std::uint64_t id = rowIdOf(table, key);
    if (!m_scan) {
        std::optional<RowPlace> place;
        if (id == rowIdOf(RecordedTable::Commits, originKey)) {
            place = {id, 0, 0};
        } else if (const auto after = std::ranges::upper_bound(index(), id, {}, &RowPlace::id);
                   after != index().begin() && after[-1].id == id) {
            place = after[-1];
        } else if (!index().empty()) {
            throwDamaged("a row is lost");
        }
        if (place && readRow(*place)) {
            read(m_decoder.decode(std::span(m_bytes).subspan(sizeof(RowHeader))));
            return;
        }
        m_hasMetDamage = place.has_value();
    }
    scan().get(table, key, read);
}

std::optional<StoreCommit> SegmentReader::commit(std::uint64_t key)
{
    std::optional<StoreCommit> found;
    try {
        get(RecordedTable::Commits, key, [&found](StoredRow row) { found = decodeCommit(row); });
    } catch (const DatabaseError&) {
        return std::nullopt;
    }
    return found;
}

std::optional<StoreCommit> SegmentReader::origin()
{
    return commit(originKey);
}

std::optional<StoreCommit> SegmentReader::lastCommit()
{
    constexpr std::uint64_t firstId = rowIdOf(RecordedTable::Commits, 0);
    if (const auto after = std::ranges::lower_bound(index(), rowIdOf(RecordedTable::Notes, 0), {}, &RowPlace::id);
        after != index().begin() && after[-1].id > firstId) {
        if (std::optional<StoreCommit> last = commit(after[-1].id - firstId)) {
            return last;
        }
    }
    // A power cut can leave a commit on the disk without all the rows before it. That can only be the last, since the
    // next is written after its sync, and never the first, since the file gets its name after that.
    const std::uint64_t end = scan().endOfLatestRows(RecordedTable::Commits);
    for (std::uint64_t key = end, tries = 0; key-- > originKey + 1 && tries < 2; ++tries) {
        const bool mayBeTorn = key + 1 == end && key > originKey + 1;
        if (!mayBeTorn || scan().isWholeUpTo(RecordedTable::Commits, key)) {
            if (std::optional<StoreCommit> last = commit(key)) {
                return last;
            }
        }
    }
    return std::nullopt;
}

} // namespace tidemark
