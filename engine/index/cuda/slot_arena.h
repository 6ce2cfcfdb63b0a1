#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tidemark {

/// Allocates slots within an array that the caller owns. Sizes are rounded up to a power of two, and a freed slot is
/// reused by the next request of its size, so a steady fleet stops extending the array.
class SlotArena {
public:
    /// Returns the offset of a slot for `count` readings. For a count of 0 the offset is meaningless.
    std::uint32_t take(std::uint32_t count);
    void release(std::uint32_t offset, std::uint32_t count);

    /// The length that the array must have.
    std::uint32_t extent() const { return m_extent; }

private:
    std::array<std::vector<std::uint32_t>, 32> m_free;
    std::uint32_t m_extent = 0;
};

} // namespace tidemark
