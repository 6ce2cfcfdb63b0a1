#pragma once

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/sorted_index.h"

#include <bit>

namespace tidemark {

/// Pinned memory that grows ahead of need.
template <class T>
class PinnedArray {
public:
    /// The contents are lost if it grows. That waits for the device without a timeout, so it waits for the index first.
    T* prepare(std::size_t count, SortedIndex& index)
    {
        if (count > m_capacity) {
            index.finish();
            const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(count, 16'384));
            m_elements = allocatePinned<T>(capacity);
            m_capacity = capacity;
        }
        return m_elements.get();
    }

    T* data() const { return m_elements.get(); }

private:
    Pinned<T> m_elements;
    std::size_t m_capacity = 0;
};

} // namespace tidemark
