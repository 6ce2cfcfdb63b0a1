#include "engine/recording/storage/log_layout.h"

#include <xxhash.h>

#include <algorithm>

namespace tidemark {

void makeBlock(BlockHeader header, StoredBytes content, std::vector<std::byte>& block)
{
    header.size = static_cast<std::uint16_t>(content.size());
    const std::size_t checked = sizeof(header) + content.size();
    block.resize(blockFrameBytes + content.size());
    std::memcpy(block.data(), &header, sizeof(header));
    std::memcpy(&block[sizeof(header)], content.data(), content.size());
    const std::uint64_t hash = XXH3_64bits(block.data(), checked);
    std::memcpy(&block[checked], &hash, sizeof(hash));
}

std::optional<BlockHeader> checkBlock(StoredBytes bytes)
{
    BlockHeader header;
    if (bytes.size() < blockFrameBytes) {
        return std::nullopt;
    }
    std::memcpy(&header, bytes.data(), sizeof(header));
    if (header.magic != blockMagic || header.size == 0 ||
        header.size > std::min(mostBlockContent, bytes.size() - blockFrameBytes) ||
        (header.start | header.mark) >> rowKeyBits != 0) {
        return std::nullopt;
    }
    const std::size_t checked = sizeof(header) + header.size;
    const std::uint64_t hash = XXH3_64bits(bytes.data(), checked);
    return std::memcmp(&bytes[checked], &hash, sizeof(hash)) == 0 ? std::optional(header) : std::nullopt;
}

void addToParity(StoredBytes bytes, std::span<std::byte> into)
{
    // GCC vectorises this loop, and not std::ranges::transform.
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        into[i] ^= bytes[i];
    }
}

} // namespace tidemark
