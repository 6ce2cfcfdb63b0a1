#pragma once

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/sorted_index.h"

#include <map>

namespace tidemark {

/// Where a kernel runs, and how long a wait for it may last.
struct KernelQueue {
    cudaStream_t stream = nullptr;
    GpuTimeout timeout;
};

struct KernelLaunch {
    const char* name = nullptr;
    unsigned blocks = 1;
    unsigned threads = 1;
    /// It may start before the kernel before it has ended, and waits for that itself. This needs Hopper or later.
    bool early = false;
};

/// A predictor's machine code, loaded on the GPU.
class CudaProgram {
public:
    /// Throws PredictorError if the GPU refuses the code.
    explicit CudaProgram(const std::string& code);

    /// The kernel takes one argument.
    void launch(const KernelLaunch& launch, void* argument, const KernelQueue& queue);

private:
    struct Unload {
        void operator()(cudaLibrary_t library) const;
    };

    std::unique_ptr<std::remove_pointer_t<cudaLibrary_t>, Unload> m_library;
    /// Those that have been launched, by name.
    std::map<std::string_view, cudaKernel_t> m_kernels;
};

} // namespace tidemark
