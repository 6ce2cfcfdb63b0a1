#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace tidemark {

/// Asks for huge pages for a large block, which makes its first use several times cheaper. A refusal is harmless.
inline void preferHugePages(void* block, std::size_t bytes)
{
    constexpr std::size_t hugePageBytes = 2U << 20U;
    if (bytes >= 4 * hugePageBytes && std::align(hugePageBytes, hugePageBytes, block, bytes) != nullptr) {
        madvise(block, bytes - bytes % hugePageBytes, MADV_HUGEPAGE);
    }
}

} // namespace tidemark
