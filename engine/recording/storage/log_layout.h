#pragma once

// Format 3 appends all its rows to one stream of bytes, the log, which it stores in blocks. A block lies whole in one
// of SQLite's pages and says where it belongs, so a scan of the file can find it without SQLite. Parity rebuilds the
// blocks that are damaged. docs/recording-format.md has the details.

#include "engine/recording/storage/row_store.h"

#include <optional>

namespace tidemark {

inline constexpr std::size_t logPageBytes = 16384;
/// `log_head` comes first, so that it lies at the start of the file and outlives a cut-off end.
inline constexpr const char* logSchema = R"(
CREATE TABLE log_head (id INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE log (start INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE log_parity (start INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE log_index (id INTEGER PRIMARY KEY, start INTEGER, crc INTEGER);
)";

enum class BlockKind : std::uint16_t { Log = 1, Parity = 2, Head = 3, Index = 4, End = 5 };

inline constexpr std::uint32_t blockMagic = 0x334d5489; // "\x89TM3"

/// A block is this header, `size` bytes of content, and a checksum of both.
struct BlockHeader {
    std::uint32_t magic = blockMagic;
    BlockKind kind = BlockKind::Log;
    std::uint16_t size = 0;
    /// The content's place in the log. For parity, the place of the first bytes that it covers.
    std::uint64_t start = 0;
    /// For the log, where the first row from `start` on begins. For the others, the log's length when they were made.
    std::uint64_t mark = 0;

    std::uint64_t end() const { return start + size; }
};
static_assert(sizeof(BlockHeader) == 24);

inline constexpr std::size_t blockFrameBytes = sizeof(BlockHeader) + sizeof(std::uint64_t);
/// SQLite would spread a longer block over two pages.
inline constexpr std::size_t mostBlockContent = logPageBytes - 64 - blockFrameBytes;

/// The log is cut into stripes, and the XOR of a group of stripes is their parity. So a group can lose any one run of
/// bytes that is no longer than a stripe.
inline constexpr std::size_t stripeBytes = 2 * mostBlockContent;
inline constexpr std::size_t parityGroupBytes = 32 * stripeBytes;

/// Replaces `block`. The header's size is taken from the content.
void makeBlock(BlockHeader header, StoredBytes content, std::vector<std::byte>& block);
/// Returns nothing unless the bytes begin with a whole block that passes its checksum.
std::optional<BlockHeader> checkBlock(StoredBytes bytes);
/// `into` is at least as long as `bytes`.
void addToParity(StoredBytes bytes, std::span<std::byte> into);

inline constexpr int rowKeyBits = 56;

constexpr std::uint64_t rowIdOf(RecordedTable table, std::uint64_t key)
{
    return static_cast<std::uint64_t>(table) << rowKeyBits | key;
}

/// In the log, a row is this header and `size` bytes of cells.
struct RowHeader {
    std::uint64_t id = 0;
    std::uint64_t size = 0;
};

} // namespace tidemark
