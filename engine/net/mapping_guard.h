#pragma once

#include <cstddef>
#include <span>

namespace tidemark {

/// Touching a mapped file past its end raises SIGBUS, and any process that can write to the file can shorten it. If any
/// thread does so in a guarded mapping, the mapping is replaced with private memory, and the thread goes on. That
/// memory is full of 0xFF, which reads as NaN, so it never passes for readings.
class MappingGuard {
public:
    /// The mapping must outlive the guard. Throws LinkError.
    explicit MappingGuard(std::span<std::byte> mapping);
    MappingGuard(const MappingGuard&) = delete;
    MappingGuard& operator=(const MappingGuard&) = delete;
    ~MappingGuard();

    /// Whether the mapping has been replaced.
    bool hasLostFile() const;

private:
    std::size_t m_slot = 0;
};

} // namespace tidemark
