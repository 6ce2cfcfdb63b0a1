#pragma once

#include "engine/index/sorted_index.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <source_location>

namespace tidemark {

/// Throws GpuError or GpuOutOfMemory unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

/// For a call whose failure is not the GPU's: its status, which the next check() does not find again.
cudaError_t outcomeOf(cudaError_t status, std::source_location where = std::source_location::current());

/// For tests: those two take what this returns for a call that has succeeded.
using CudaFaultHook = cudaError_t (*)(const std::source_location& where);
void setCudaFaultHook(CudaFaultHook hook);

/// Releasing cannot report errors; one that lasts has already been thrown by another call, or will be.
/// Nothing is released while the GPU is stuck.
struct CudaRelease {
    void operator()(cudaStream_t stream) const;
    void operator()(cudaEvent_t event) const;
};
struct PinnedRelease {
    void operator()(void* memory) const;
};
struct DeviceRelease {
    void operator()(void* memory) const;
};

using Stream = std::unique_ptr<CUstream_st, CudaRelease>;
using CudaEvent = std::unique_ptr<CUevent_st, CudaRelease>;
/// Page-locked host memory, which kernels can also address.
template <class T>
using Pinned = std::unique_ptr<T[], PinnedRelease>;

enum class StreamPriority { Normal, Urgent };

Stream createStream(StreamPriority priority = StreamPriority::Normal);
CudaEvent createEvent(unsigned flags = cudaEventDisableTiming);

template <class T>
Pinned<T> allocatePinned(std::size_t count)
{
    void* memory = nullptr;
    const cudaError_t status = cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped);
    Pinned<T> owned(static_cast<T*>(memory));
    check(status);
    return owned;
}

/// Whether kernels can read this host memory where it lies.
bool isPinned(const void* memory);

} // namespace tidemark
