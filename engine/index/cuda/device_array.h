#pragma once

#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_waits.h"

#include <vector>

namespace tidemark {

/// What one index, or another user of the card, has of it: memory within a cap, and streams that are waited for within
/// a timeout.
class DeviceShare {
public:
    explicit DeviceShare(const BackendTuning& tuning = {}) : m_mostBytes(tuning.gpuBytes), m_timeout(tuning.gpuTimeout)
    {
    }

    const Footprint& footprint() const { return m_footprint; }
    GpuTimeout timeout() const { return m_timeout; }

    /// The stream must outlive every later use of the share.
    Stream openStream(StreamPriority priority = StreamPriority::Normal);
    /// Waits for the whole device; for its own streams, no longer than the timeout.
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
    /// Growing waits for the device. The first `keptBytes` survive it, and any new bytes after them are `fill`.
    void* reserve(std::size_t bytes, std::size_t keptBytes, int fill, DeviceShare& share);

    void* data() const { return m_memory.get(); }
    std::size_t capacity() const { return m_capacity; }

private:
    std::unique_ptr<void, DeviceRelease> m_memory;
    std::size_t m_capacity = 0;
};

template <class T>
class DeviceArray {
public:
    /// Makes room for `count` elements. The contents are lost if it grows.
    T* prepare(std::size_t count, DeviceShare& share)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), 0, 0, share));
    }

    /// Makes room for `count` elements and keeps the contents. Every new byte is `fill`.
    T* extend(std::size_t count, DeviceShare& share, int fill = 0)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), m_bytes.capacity(), fill, share));
    }

    bool holds(std::size_t count) const { return count * sizeof(T) <= m_bytes.capacity(); }
    std::size_t bytes() const { return m_bytes.capacity(); }
    T* data() const { return static_cast<T*>(m_bytes.data()); }

private:
    DeviceBytes m_bytes;
};

} // namespace tidemark
