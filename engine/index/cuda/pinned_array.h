#pragma once

#include "engine/index/cuda/cuda_handles.h"

namespace tidemark {

/// Pinned host memory that grows ahead of need.
template <class T>
class PinnedArray {
public:
    /// Makes room for `count` elements. Growing loses the contents. It would wait for the device without a timeout, so
    /// `awaitDevice` is called first.
    T* prepare(std::size_t count, const auto& awaitDevice)
    {
        if (count > m_capacity) {
            awaitDevice();
            const std::size_t capacity = count + count / 2 + 16'384;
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
