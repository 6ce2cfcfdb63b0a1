#pragma once

#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_waits.h"

#include <vector>

namespace tidemark {

/// The memory and the streams of one user of the card, such as an index. It enforces that user's memory cap and
/// timeout.
class DeviceResources {
public:
    explicit DeviceResources(const BackendTuning& tuning = {})
        : m_mostBytes(tuning.gpuBytes), m_timeout(tuning.gpuTimeout)
    {
    }

    const Footprint& footprint() const { return m_footprint; }
    GpuTimeout timeout() const { return m_timeout; }

    /// The stream must outlive every later use of this object.
    Stream openStream(StreamPriority priority = StreamPriority::Normal);
    /// Waits for the whole device. The timeout applies only to the streams opened here.
    void awaitDevice() const;
    /// See tidemark::awaitQuietly.
    void awaitStreamsQuietly() const noexcept;

private:
    friend class DeviceBytes;

    Footprint m_footprint;
    std::optional<std::size_t> m_mostBytes;
    GpuTimeout m_timeout;
    std::vector<cudaStream_t> m_streams;
};

/// Device memory that grows ahead of need, so that a steady fleet allocates nothing.
class DeviceBytes {
public:
    /// Growing waits for the device. It keeps the first `keptBytes`, and sets the bytes after them to `fill`.
    void* reserve(std::size_t bytes, std::size_t keptBytes, int fill, DeviceResources& resources);
    /// It waits for the device.
    void release(DeviceResources& resources);

    void* data() const { return m_allocation.get(); }
    std::size_t capacity() const { return m_capacity; }

private:
    std::unique_ptr<void, DeviceRelease> m_allocation;
    std::size_t m_capacity = 0;
};

template <class T>
class DeviceArray {
public:
    /// Makes room for `count` elements. The contents are lost if it grows.
    T* prepare(std::size_t count, DeviceResources& resources)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), 0, 0, resources));
    }

    /// Makes room for `count` elements and keeps the contents. Every new byte is `fill`.
    T* extend(std::size_t count, DeviceResources& resources, int fill = 0)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), m_bytes.capacity(), fill, resources));
    }

    void release(DeviceResources& resources) { m_bytes.release(resources); }

    bool holds(std::size_t count) const { return count * sizeof(T) <= m_bytes.capacity(); }
    std::size_t bytes() const { return m_bytes.capacity(); }
    T* data() const { return static_cast<T*>(m_bytes.data()); }

private:
    DeviceBytes m_bytes;
};

} // namespace tidemark
