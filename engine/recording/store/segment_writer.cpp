#include "engine/recording/store/segment_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

constexpr std::size_t diskPageBytes = 4096;

[[noreturn]] void throwWriteError()
{
    throw std::runtime_error(errno == ENOSPC ? "the disk is full" : std::generic_category().message(errno));
}

bool hasNames(std::FILE* file)
{
    struct stat status = {};
    return fstat(fileno(file), &status) != 0 || status.st_nlink > 0;
}

} // namespace

SegmentWriter::SegmentWriter(const std::filesystem::path& path) : m_file(nullptr, std::fclose)
{
    unlink(path.c_str());
    m_file.reset(std::fopen(path.c_str(), "wxe"));
    if (!m_file) {
        throwWriteError();
    }
    m_countsNames = hasNames(m_file.get());
}

bool SegmentWriter::isDeleted() const
{
    return m_countsNames && !hasNames(m_file.get());
}

void SegmentWriter::put(RecordedTable table, std::uint64_t key, StoredBytes cells)
{
    m_rows.push_back({rowIdOf(table, key), m_log.end()});
    m_log.put(table, key, cells);
}

void SegmentWriter::addBlock(const BlockHeader& header, StoredBytes block)
{
    const std::uint64_t end = header.kind == BlockKind::Log ? header.start + block.size() - blockFrameBytes : 0;
    for (; m_placed < m_rows.size() && m_rows[m_placed].start < end; ++m_placed) {
        m_rows[m_placed].fileOffset = m_written + m_buffer.size();
    }
    m_buffer.insert(m_buffer.end(), block.begin(), block.end());
    if (constexpr std::size_t mostBuffered = std::size_t{256} << 10; m_buffer.size() >= mostBuffered) {
        writeBuffer();
    }
}

void SegmentWriter::writeAt(std::uint64_t offset, StoredBytes bytes)
{
    while (!bytes.empty()) {
        const ssize_t size = pwrite(fileno(m_file.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (size < 0 && errno != EINTR) {
            throwWriteError();
        }
        offset += std::max<ssize_t>(size, 0);
        bytes = bytes.subspan(std::max<ssize_t>(size, 0));
    }
}

void SegmentWriter::writeBuffer()
{
    writeAt(m_written, m_buffer);
    m_written += m_buffer.size();
    m_buffer.clear();
}

void SegmentWriter::startWriting()
{
    // The last page is left out, since it would be written again.
    if (const std::uint64_t end = m_written / diskPageBytes * diskPageBytes; end > m_synced) {
        sync_file_range(fileno(m_file.get()), static_cast<off_t>(m_synced), static_cast<off_t>(end - m_synced),
                        SYNC_FILE_RANGE_WRITE);
    }
}

/// A sync that makes the file longer also writes the file system's journal, which takes several pages. So on a quiet
/// stream the file grows by zeros now and then, and most syncs write one page.
void SegmentWriter::zeroAhead()
{
    constexpr std::uint64_t pagesAhead = 16;
    static constexpr std::array<std::byte, diskPageBytes> zeros = {};
    // A page at a time: the kernel may cache a larger write in one piece, and then write all of it at each sync.
    m_zeroedTo = (m_written / diskPageBytes + 1) * diskPageBytes;
    writeAt(m_written, std::span(zeros).first(m_zeroedTo - m_written));
    for (std::uint64_t page = 1; page < pagesAhead; ++page, m_zeroedTo += diskPageBytes) {
        writeAt(m_zeroedTo, zeros);
    }
}

void SegmentWriter::sync()
{
    m_log.flush();
    writeBuffer();
    if (m_written > m_zeroedTo && m_synced > 0 && m_written - m_synced < diskPageBytes) {
        zeroAhead();
    }
    if (fdatasync(fileno(m_file.get())) != 0) {
        throwWriteError();
    }
    m_synced = m_written;
}

void SegmentWriter::addIndex()
{
    // Of the commits only the last is ever looked up, and of rows with one id the last counts.
    const std::uint64_t lastId = m_rows.back().id;
    std::erase_if(m_rows, [lastId](const RowPlace& row) {
        return row.id >= rowIdOf(RecordedTable::Commits, 0) && row.id < lastId;
    });
    std::ranges::stable_sort(m_rows, {}, &RowPlace::id);
    m_placed = m_rows.size();
    CellEncoder cells;
    const StoredBytes index = cells.array(m_rows, Packing::CompressedByPlanes).bytes();

    const std::uint64_t firstBlock = m_written + m_buffer.size();
    std::vector<std::byte> block;
    for (std::size_t start = 0; start < index.size(); start += mostBlockContent) {
        const BlockHeader header{.kind = BlockKind::Index, .start = start, .mark = m_log.end()};
        makeBlock(header, index.subspan(start, std::min(mostBlockContent, index.size() - start)), block);
        addBlock(header, block);
    }
    const BlockHeader end{.kind = BlockKind::End, .start = firstBlock, .mark = m_log.end()};
    const std::uint64_t indexBytes = index.size();
    makeBlock(end, std::as_bytes(std::span(&indexBytes, 1)), block);
    addBlock(end, block);
}

/// It needs no sync, since a reader can do without the index.
void SegmentWriter::seal()
{
    m_log.flushParity();
    addIndex();
    writeBuffer();
    if (m_zeroedTo > m_written && ftruncate(fileno(m_file.get()), static_cast<off_t>(m_written)) != 0) {
        throwWriteError();
    }
    m_zeroedTo = 0;
}

} // namespace tidemark
