#pragma once

#include "engine/index/sorted_array.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <source_location>

namespace tidemark {

/// Throws GpuError or GpuOutOfMemory unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

/// For a call whose failure does not mean that the GPU has failed. Returns the status, and clears CUDA's last error so
/// that a later check does not report it.
cudaError_t outcomeOf(cudaError_t status, std::source_location where = std::source_location::current());

/// For tests that inject faults. After a successful call, the two functions above use the hook's status instead.
using CudaFaultHook = cudaError_t (*)(const std::source_location& where);
void setCudaFaultHook(CudaFaultHook hook);

/// These deleters ignore errors, because a lasting error is thrown by some other call. They release nothing while the
/// GPU is stuck.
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

/// Whether kernels can read this host memory in place.
bool isPinned(const void* memory);

} // namespace tidemark
