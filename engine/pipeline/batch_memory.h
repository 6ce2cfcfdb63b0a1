#pragma once

#include "engine/index/backend.h"

namespace tidemark {

/// Room for so many narrow readings. It falls back on ordinary memory, which the index reads more slowly. A lasting GPU
/// fault shows at the index's next use.
inline BatchMemory allocateBatchMemory(const Backend& backend, std::size_t count)
{
    try {
        return backend.allocateReadings(count);
    } catch (const GpuError&) {
        return std::make_unique_for_overwrite<float[]>(count);
    }
}

} // namespace tidemark
