#include "engine/index/cuda/slot_arena.h"

#include <bit>
#include <limits>
#include <stdexcept>
#include <utility>

namespace tidemark {

std::uint32_t SlotArena::take(std::uint32_t count)
{
    if (count == 0) {
        return 0;
    }
    std::vector<std::uint32_t>& free = m_free[std::bit_width(count - 1)];
    if (!free.empty()) {
        const std::uint32_t offset = free.back();
        free.pop_back();
        return offset;
    }
    const std::uint32_t size = std::bit_ceil(count);
    if (size > std::numeric_limits<std::uint32_t>::max() - m_extent) {
        throw std::length_error("the index has no room left for the stations' readings");
    }
    return std::exchange(m_extent, m_extent + size);
}

void SlotArena::release(std::uint32_t offset, std::uint32_t count)
{
    if (count > 0) {
        m_free[std::bit_width(count - 1)].push_back(offset);
    }
}

} // namespace tidemark
