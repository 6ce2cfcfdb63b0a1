#pragma once

#include "engine/index/sorted_index.h"

namespace tidemark {

/// Applies a batch in parts, so that the index can be read between them, and joins their results.
class BatchInParts {
public:
    /// The arguments must last until the whole batch has been applied.
    void start(SortedIndex& index, const Batch& batch, Results& results);
    /// Applies the updates that are left before number `end`.
    void applyUntil(std::size_t end, DeviceReaders readers = {});
    void applyRest() { applyUntil(m_batch.updates.size()); }

private:
    SortedIndex* m_index = nullptr;
    Batch m_batch;
    Results* m_results = nullptr;
    Results m_part;
};

} // namespace tidemark
