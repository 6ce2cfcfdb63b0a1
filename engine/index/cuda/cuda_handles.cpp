#include "engine/index/cuda/cuda_handles.h"

#include "engine/index/backend.h"

#include <fmt/format.h>

#include <atomic>
#include <filesystem>

namespace tidemark {
namespace {

std::atomic<CudaFaultHook> faultHook = nullptr;

void release(auto destroy, auto handle)
{
    if (!gpuIsStuck()) {
        destroy(handle);
    }
}

} // namespace

void setCudaFaultHook(CudaFaultHook hook)
{
    faultHook = hook;
}

cudaError_t outcomeOf(cudaError_t status, std::source_location where)
{
    if (status != cudaSuccess) {
        cudaGetLastError();
        return status;
    }
    const CudaFaultHook hook = faultHook.load(std::memory_order_relaxed);
    return hook != nullptr ? hook(where) : cudaSuccess;
}

void check(cudaError_t status, std::source_location where)
{
    status = outcomeOf(status, where);
    if (status == cudaSuccess) {
        return;
    }
    const std::string message = fmt::format("CUDA: {} ({}:{})", cudaGetErrorString(status),
                                            std::filesystem::path(where.file_name()).filename().string(), where.line());
    if (status == cudaErrorMemoryAllocation) {
        throw GpuOutOfMemory(message);
    }
    throw GpuError(message);
}

void CudaRelease::operator()(cudaStream_t stream) const
{
    release(cudaStreamDestroy, stream);
}

void CudaRelease::operator()(cudaEvent_t event) const
{
    release(cudaEventDestroy, event);
}

void PinnedRelease::operator()(void* memory) const
{
    release(cudaFreeHost, memory);
}

void DeviceRelease::operator()(void* memory) const
{
    release(cudaFree, memory);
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

CudaEvent createEvent(unsigned flags)
{
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags));
    return CudaEvent(event);
}

bool isPinned(const void* memory)
{
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == memory;
}

} // namespace tidemark
