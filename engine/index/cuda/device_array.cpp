#include "engine/index/cuda/device_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

Stream DeviceResources::openStream(StreamPriority priority)
{
    Stream stream = createStream(priority);
    m_streams.push_back(stream.get());
    return stream;
}

void DeviceResources::awaitDevice() const
{
    if (m_timeout) {
        for (cudaStream_t stream : m_streams) {
            awaitWork(stream, m_timeout);
        }
    }
    check(cudaDeviceSynchronize());
}

void DeviceResources::awaitStreamsQuietly() const noexcept
{
    for (cudaStream_t stream : m_streams) {
        awaitQuietly(stream, m_timeout);
    }
}

void* DeviceBytes::reserve(std::size_t bytes, std::size_t keptBytes, int fill, DeviceResources& resources)
{
    if (m_allocation && bytes <= m_capacity) {
        return m_allocation.get();
    }
    // Small arrays double, because growing stalls an update. Large ones grow by a sixteenth, to save memory.
    const std::size_t mostBytes = resources.m_mostBytes.value_or(SIZE_MAX);
    const std::size_t mostDoubledBytes = std::min(std::size_t{4} << 20, mostBytes / 128);
    constexpr std::size_t spareBytes = std::size_t{256} << 10;
    const std::size_t capacity = bytes + std::max(std::min(bytes, mostDoubledBytes), bytes / 16) + spareBytes;

    Footprint& footprint = resources.m_footprint;
    if (footprint.bytes + capacity - (keptBytes == 0 ? m_capacity : 0) > mostBytes) {
        throw GpuOutOfMemory(fmt::format("the index needs more than {:g} MiB of GPU memory (--gpu-memory)",
                                         static_cast<double>(mostBytes) / (1 << 20)));
    }
    resources.awaitDevice();
    if (keptBytes == 0) {
        m_allocation.reset();
    }
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, capacity);
    std::unique_ptr<void, DeviceRelease> grown(memory);
    check(status);
    check(cudaMemset(memory, fill, capacity));
    if (keptBytes > 0) {
        check(cudaMemcpy(memory, m_allocation.get(), keptBytes, cudaMemcpyDeviceToDevice));
    }
    resources.awaitDevice();

    m_allocation = std::move(grown);
    footprint.bytes += capacity - m_capacity;
    ++footprint.allocations;
    m_capacity = capacity;
    return memory;
}

void DeviceBytes::release(DeviceResources& resources)
{
    resources.awaitDevice();
    m_allocation.reset();
    resources.m_footprint.bytes -= std::exchange(m_capacity, 0);
}

} // namespace tidemark
