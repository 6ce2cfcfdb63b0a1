#include "engine/recording/storage/log_writer.h"

#include <algorithm>

namespace tidemark {

std::uint64_t LogWriter::put(RecordedTable table, std::uint64_t key, StoredBytes cells)
{
    const RowHeader header{rowIdOf(table, key), cells.size()};
    const std::uint64_t nextRow = m_end + sizeof(header) + cells.size();
    const std::uint64_t start = m_end;
    append(std::as_bytes(std::span(&header, 1)), nextRow);
    append(cells, nextRow);
    return start;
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
    writeBlock({.kind = BlockKind::Log, .start = start, .mark = m_firstRow}, m_content);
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
        writeBlock({.kind = BlockKind::Parity, .start = group + column, .mark = end},
                   std::span(m_parity).subspan(column, std::min(mostBlockContent, end - group - column)));
    }
}

void LogWriter::writeBlock(const BlockHeader& header, StoredBytes content)
{
    makeBlock(header, content, m_block);
    m_putBlock(header, m_block);
}

void LogWriter::flush()
{
    if (!m_content.empty()) {
        finishBlock();
        m_firstRow = m_end;
    }
}

void LogWriter::flushParity()
{
    if (m_end % parityGroupBytes != 0) {
        writeParity(m_end);
    }
}

} // namespace tidemark
