#include "cuda_handles.h"

#include "backend.h"

#include <fmt/format.h>

#include <filesystem>

namespace tidemark {

void check(cudaError_t status, std::source_location where)
{
    if (status == cudaSuccess) {
        return;
    }
    cudaGetLastError(); // Otherwise the check after the next launch would report this error again.
    const std::string message = fmt::format("CUDA: {} ({}:{})", cudaGetErrorString(status),
                                            std::filesystem::path(where.file_name()).filename().string(), where.line());
    if (status == cudaErrorMemoryAllocation) {
        throw GpuOutOfMemory(message);
    }
    throw GpuError(message);
}

Stream createStream(StreamPriority priority)
{
    int normal = 0;
    int urgent = 0;
    check(cudaDeviceGetStreamPriorityRange(&normal, &urgent));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                       priority == StreamPriority::Urgent ? urgent : normal));
    return Stream(stream);
}

Event createEvent(unsigned flags)
{
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags));
    return Event(event);
}

bool isPinned(const void* memory)
{
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == memory;
}

void* DeviceBytes::reserve(std::size_t bytes, std::size_t keptBytes, int fill, Footprint& footprint)
{
    if (m_memory && bytes <= m_capacity) {
        return m_memory.get();
    }
    // Small arrays leap ahead, because growing stalls an update; large ones creep, because memory is what they cost.
    constexpr std::size_t leapBytes = std::size_t{4} << 20;
    constexpr std::size_t spareBytes = std::size_t{256} << 10;
    const std::size_t capacity = bytes + std::max(std::min(bytes, leapBytes), bytes / 16) + spareBytes;

    check(cudaDeviceSynchronize());
    if (keptBytes == 0) {
        m_memory.reset();
    }
    void* memory = nullptr;
    check(cudaMalloc(&memory, capacity));
    std::unique_ptr<void, DeviceRelease> grown(memory);
    check(cudaMemset(memory, fill, capacity));
    if (keptBytes > 0) {
        check(cudaMemcpy(memory, m_memory.get(), keptBytes, cudaMemcpyDeviceToDevice));
    }
    check(cudaDeviceSynchronize());

    m_memory = std::move(grown);
    footprint.bytes += capacity - m_capacity;
    ++footprint.allocations;
    m_capacity = capacity;
    return memory;
}

} // namespace tidemark
