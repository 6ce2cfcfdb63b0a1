#include "engine/recording/storage/block_scan.h"

#include <unistd.h>

#include <algorithm>

namespace tidemark {
namespace {

/// What the disk cannot read, and what lies past the file's end, comes back as zeros.
std::vector<std::byte> readOrZeros(int descriptor, std::uint64_t offset, std::size_t size)
{
    constexpr std::size_t sectorBytes = 4096;
    std::vector<std::byte> bytes(size);
    for (std::size_t done = 0; done < size;) {
        const ssize_t read = pread(descriptor, &bytes[done], size - done, static_cast<off_t>(offset + done));
        if (read == 0) {
            break;
        }
        done += read > 0 ? read : errno == EINTR ? 0 : sectorBytes - (offset + done) % sectorBytes;
    }
    return bytes;
}

BlockHeader uncheckedHeaderOf(StoredBytes block)
{
    BlockHeader header;
    std::memcpy(&header, block.data(), sizeof(header));
    return header;
}

bool beginsLikeLogBlock(StoredBytes bytes)
{
    const BlockHeader header = uncheckedHeaderOf(bytes);
    return header.kind == BlockKind::Log && header.size <= mostBlockContent;
}

void flipBit(std::span<std::byte> bytes, std::size_t bit)
{
    bytes[bit / 8] ^= std::byte{1} << (bit % 8);
}

/// Finds and undoes the one flipped bit that spoils the block at the start of these bytes. The checksum is long enough
/// for every bit to be tried without mistaking other damage for one.
std::optional<std::size_t> mendFlippedBit(std::span<std::byte> bytes)
{
    const std::size_t bits = 8 * (blockFrameBytes + uncheckedHeaderOf(bytes).size);
    for (std::size_t bit = 0; bit < bits; ++bit) {
        flipBit(bytes, bit);
        if (checkBlock(bytes)) {
            return bit;
        }
        flipBit(bytes, bit);
    }
    return std::nullopt;
}

} // namespace

BlockScan::BlockScan(std::FILE* file) : m_descriptor(fileno(file))
{
    constexpr std::size_t stepBytes = std::size_t{1} << 18;
    const std::uint64_t fileBytes = std::max<off_t>(lseek(m_descriptor, 0, SEEK_END), 0);
    int vainSearchesLeft = 16; // Each takes up to 0.2 s.
    for (std::uint64_t offset = 0; offset < fileBytes;) {
        // The window has room for the whole of any block that begins within the step.
        std::vector<std::byte> window = readOrZeros(m_descriptor, offset, stepBytes + logPageBytes);
        std::size_t place = 0;
        while (place < stepBytes) {
            const void* const magic = memmem(&window[place], window.size() - place, &blockMagic, sizeof(blockMagic));
            place = magic != nullptr ? static_cast<const std::byte*>(magic) - window.data() : stepBytes;
            if (place >= stepBytes) {
                break;
            }
            const std::span<std::byte> block = std::span(window).subspan(place);
            std::optional<BlockHeader> header = checkBlock(block);
            std::optional<std::size_t> flippedBit;
            if (!header && vainSearchesLeft > 0 && beginsLikeLogBlock(block)) {
                flippedBit = mendFlippedBit(block);
                header = checkBlock(block);
                vainSearchesLeft -= header ? 0 : 1;
            }
            if (header) {
                add({*header, offset + place, flippedBit});
            }
            place += header ? blockFrameBytes + header->size : 1;
        }
        offset += place;
    }
    const auto order = [](const Found& found) { return std::pair(found.header.start, found.header.mark); };
    std::ranges::sort(m_log, {}, order);
    std::ranges::sort(m_parity, {}, order);
}

/// SQLite's free space can hold earlier versions of a block. They are true of a shorter log, so they do no harm.
void BlockScan::add(const Found& found)
{
    const BlockHeader& header = found.header;
    if (header.kind == BlockKind::Log) {
        m_log.push_back(found);
    } else if (header.kind == BlockKind::Parity) {
        m_parity.push_back(found);
    } else if (header.kind == BlockKind::Head && (!m_head || header.mark > m_head->header.mark)) {
        m_head = found;
    }
    m_end = std::max(m_end, header.kind == BlockKind::Log ? header.end() : header.mark);
}

std::vector<std::byte> BlockScan::head() const
{
    return m_head ? readAgain(*m_head) : std::vector<std::byte>();
}

std::vector<std::byte> BlockScan::readAgain(const Found& found) const
{
    std::vector<std::byte> block = readOrZeros(m_descriptor, found.fileOffset, blockFrameBytes + found.header.size);
    if (found.flippedBit) {
        flipBit(block, *found.flippedBit);
    }
    return block;
}

BlockScan::Blocks::const_iterator BlockScan::firstAfter(const Blocks& blocks, std::uint64_t start)
{
    return std::ranges::upper_bound(blocks, start, {}, [](const Found& found) { return found.header.start; });
}

std::vector<std::byte> BlockScan::contentFrom(const Found& found, std::uint64_t start) const
{
    if (start >= found.header.end()) {
        return {};
    }
    const std::vector<std::byte> block = readAgain(found);
    if (!checkBlock(block)) {
        return {};
    }
    const StoredBytes content =
        std::span(block).subspan(sizeof(BlockHeader), found.header.size).subspan(start - found.header.start);
    return {content.begin(), content.end()};
}

std::vector<std::byte> BlockScan::intactFrom(std::uint64_t start) const
{
    const auto after = firstAfter(m_log, start);
    return after == m_log.begin() ? std::vector<std::byte>() : contentFrom(after[-1], start);
}

/// Returns how many bytes it has added. That is fewer than asked if it has met a lost block.
std::size_t BlockScan::addIntactToParity(std::uint64_t start, std::span<std::byte> into) const
{
    std::size_t done = 0;
    while (done < into.size()) {
        const std::vector<std::byte> bytes = intactFrom(start + done);
        if (bytes.empty()) {
            break;
        }
        const std::size_t size = std::min(bytes.size(), into.size() - done);
        addToParity(std::span(bytes).first(size), into.subspan(done));
        done += size;
    }
    return done;
}

/// A lost byte is the XOR of its parity and of the bytes at its place in the group's other stripes.
std::vector<std::byte> BlockScan::rebuildFrom(std::uint64_t start) const
{
    const std::uint64_t inFirstStripe = start - start % parityGroupBytes + start % stripeBytes;
    const auto after = firstAfter(m_parity, inFirstStripe);
    if (after == m_parity.begin() || after[-1].header.mark <= start) {
        return {};
    }
    const std::uint64_t covered = std::min(after[-1].header.mark, start - start % parityGroupBytes + parityGroupBytes);
    std::vector<std::byte> bytes = contentFrom(after[-1], inFirstStripe);
    bytes.resize(std::min(bytes.size(), covered - start));
    for (std::uint64_t other = inFirstStripe; other < covered && !bytes.empty(); other += stripeBytes) {
        const std::size_t wanted = other == start ? 0 : std::min(bytes.size(), covered - other);
        if (const std::size_t added = addIntactToParity(other, std::span(bytes).first(wanted)); added < wanted) {
            bytes.resize(added);
        }
    }
    return bytes;
}

std::vector<std::byte> BlockScan::bytesFrom(std::uint64_t start) const
{
    std::vector<std::byte> bytes = intactFrom(start);
    return bytes.empty() ? rebuildFrom(start) : bytes;
}

std::uint64_t BlockScan::rowAfter(std::uint64_t start) const
{
    const auto after = firstAfter(m_log, start);
    return after == m_log.end() ? m_end : std::max(after->header.start, after->header.mark);
}

} // namespace tidemark
