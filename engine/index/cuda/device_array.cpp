#include "engine/index/cuda/device_array.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

Stream DeviceShare::openStream(StreamPriority priority)
{
    Stream stream = createStream(priority);
    m_streams.push_back(stream.get());
    return stream;
}

void DeviceShare::awaitDevice() const
{
    if (m_timeout) {
        for (cudaStream_t stream : m_streams) {
            awaitWork(stream, m_timeout);
        }
    }
    check(cudaDeviceSynchronize());
}

void DeviceShare::awaitStreamsQuietly() const noexcept
{
    for (cudaStream_t stream : m_streams) {
        awaitQuietly(stream, m_timeout);
    }
}

void* DeviceBytes::reserve(std::size_t bytes, std::size_t keptBytes, int fill, DeviceShare& share)
{
    if (m_memory && bytes <= m_capacity) {
        return m_memory.get();
    }
    // Small arrays leap ahead, because growing stalls an update; large ones creep, because memory is what they cost.
    const std::size_t mostBytes = share.m_mostBytes.value_or(SIZE_MAX);
    const std::size_t leapBytes = std::min(std::size_t{4} << 20, mostBytes / 128);
    constexpr std::size_t spareBytes = std::size_t{256} << 10;
    const std::size_t capacity = bytes + std::max(std::min(bytes, leapBytes), bytes / 16) + spareBytes;

    Footprint& footprint = share.m_footprint;
    if (footprint.bytes + capacity - (keptBytes == 0 ? m_capacity : 0) > mostBytes) {
        throw GpuOutOfMemory(fmt::format("the index needs more than {:g} MiB of GPU memory (--gpu-memory)",
                                         static_cast<double>(mostBytes) / (1 << 20)));
    }
    share.awaitDevice();
    if (keptBytes == 0) {
        m_memory.reset();
    }
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, capacity);
    std::unique_ptr<void, DeviceRelease> grown(memory);
    check(status);
    check(cudaMemset(memory, fill, capacity));
    if (keptBytes > 0) {
        check(cudaMemcpy(memory, m_memory.get(), keptBytes, cudaMemcpyDeviceToDevice));
    }
    share.awaitDevice();

    m_memory = std::move(grown);
    footprint.bytes += capacity - m_capacity;
    ++footprint.allocations;
    m_capacity = capacity;
    return memory;
}

} // namespace tidemark
