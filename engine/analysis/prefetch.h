#pragma once

#include <cstddef>

namespace tidemark {

/// In a fleet that is no larger, prefetching only costs time.
inline constexpr std::size_t mostStationsThatStayCached = 2048;

/// Starts to load them into the cache.
inline void prefetchBytes(const void* start, std::size_t count)
{
    constexpr std::size_t lineBytes = 64;
    const auto* const bytes = static_cast<const std::byte*>(start);
    for (std::size_t offset = 0; offset < count; offset += lineBytes) {
        __builtin_prefetch(bytes + offset);
    }
    __builtin_prefetch(bytes + count - 1);
}

template <class Object>
void prefetch(const Object& object)
{
    prefetchBytes(&object, sizeof(Object));
}

} // namespace tidemark
