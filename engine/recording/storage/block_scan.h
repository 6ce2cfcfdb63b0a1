#pragma once

#include "engine/recording/storage/log_layout.h"

#include <cstdio>

namespace tidemark {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// All intact blocks of a recording, found by reading its file from end to end without SQLite. A block of the log with
/// one flipped bit counts as intact.
class BlockScan {
public:
    /// The file must stay open.
    explicit BlockScan(std::FILE* file);

    /// The log's length, as far as any block tells.
    std::uint64_t end() const { return m_end; }
    /// The whole block. It is empty if there is none.
    std::vector<std::byte> head() const;
    /// Some of the log's bytes from `start` on, rebuilt from parity if need be. Empty if they are lost.
    std::vector<std::byte> bytesFrom(std::uint64_t start) const;
    /// Where the first row begins that an intact block after `start` knows of, or end().
    std::uint64_t rowAfter(std::uint64_t start) const;

private:
    struct Found {
        BlockHeader header;
        std::uint64_t fileOffset = 0;
        std::optional<std::size_t> flippedBit;
    };
    using Blocks = std::vector<Found>;

    void add(const Found& found);
    static Blocks::const_iterator firstAfter(const Blocks& blocks, std::uint64_t start);
    std::vector<std::byte> readAgain(const Found& found) const;
    /// Returns the part of the block's content from `start` on, or nothing if it has none.
    std::vector<std::byte> contentFrom(const Found& found, std::uint64_t start) const;
    std::vector<std::byte> intactFrom(std::uint64_t start) const;
    std::size_t addIntactToParity(std::uint64_t start, std::span<std::byte> into) const;
    std::vector<std::byte> rebuildFrom(std::uint64_t start) const;

    int m_descriptor;
    /// These two are sorted by start, and then by mark.
    Blocks m_log;
    Blocks m_parity;
    std::optional<Found> m_head;
    std::uint64_t m_end = 0;
};

} // namespace tidemark
