#pragma once

#include "engine/index/cuda/device_array.h"

namespace tidemark {

/// Pinned host memory that grows ahead of need.
template <class T>
class PinnedArray {
public:
    /// Makes room for `count` elements. Growing loses the contents, and waits for the device.
    T* prepare(std::size_t count, const DeviceResources& resources)
    {
        if (count > m_capacity) {
            resources.awaitDevice();
            m_elements.reset();
            m_capacity = count + count / 2 + 16'384;
            m_elements = allocatePinned<T>(m_capacity);
        }
        return m_elements.get();
    }

    T* data() const { return m_elements.get(); }

private:
    Pinned<T> m_elements;
    std::size_t m_capacity = 0;
};

} // namespace tidemark
