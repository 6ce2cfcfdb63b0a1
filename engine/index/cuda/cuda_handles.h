#pragma once

#include "sorted_index.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <source_location>

namespace tidemark {

/// Throws GpuError or GpuOutOfMemory unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

/// Releasing cannot report errors; one that lasts has already been thrown by another call, or will be.
struct CudaRelease {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};
struct PinnedRelease {
    void operator()(void* memory) const { cudaFreeHost(memory); }
};
struct DeviceRelease {
    void operator()(void* memory) const { cudaFree(memory); }
};

using Stream = std::unique_ptr<CUstream_st, CudaRelease>;
using Event = std::unique_ptr<CUevent_st, CudaRelease>;
/// Page-locked host memory, which kernels can also address.
template <class T>
using Pinned = std::unique_ptr<T[], PinnedRelease>;

enum class StreamPriority { Normal, Urgent };

Stream createStream(StreamPriority priority = StreamPriority::Normal);
Event createEvent(unsigned flags = cudaEventDisableTiming);

template <class T>
Pinned<T> allocatePinned(std::size_t count)
{
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped));
    return Pinned<T>(static_cast<T*>(memory));
}

/// Whether kernels can read this host memory where it lies.
bool isPinned(const void* memory);

/// Spins until `done` holds; false if the stream ends first. Asking the stream now and then makes sure that its kernel
/// starts, and tells if it died.
bool spinUntil(cudaStream_t stream, const auto& done)
{
    constexpr std::uint32_t spinsPerQuery = 1U << 16;
    for (std::uint32_t spins = 1; !done(); ++spins) {
        if (const cudaError_t status = spins % spinsPerQuery == 0 ? cudaStreamQuery(stream) : cudaErrorNotReady;
            status != cudaErrorNotReady) {
            check(status);
            return done();
        }
    }
    return true;
}

/// Device memory that grows ahead of need, so that a steady fleet allocates nothing.
class DeviceBytes {
public:
    /// Growing waits for the device. The first `keptBytes` survive it, and any new bytes after them are `fill`.
    void* reserve(std::size_t bytes, std::size_t keptBytes, int fill, Footprint& footprint);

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
    T* prepare(std::size_t count, Footprint& footprint)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), 0, 0, footprint));
    }

    /// Makes room for `count` elements and keeps the contents. Every new byte is `fill`.
    T* extend(std::size_t count, Footprint& footprint, int fill = 0)
    {
        return static_cast<T*>(m_bytes.reserve(count * sizeof(T), m_bytes.capacity(), fill, footprint));
    }

    bool holds(std::size_t count) const { return count * sizeof(T) <= m_bytes.capacity(); }
    std::size_t bytes() const { return m_bytes.capacity(); }
    T* data() const { return static_cast<T*>(m_bytes.data()); }

private:
    DeviceBytes m_bytes;
};

} // namespace tidemark
