#include "engine/index/backend.h"

#include "engine/index/cpu/cpu_backend.h"
#include "engine/index/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <atomic>

namespace tidemark {
namespace {

std::atomic<bool> stuckKernel = false;

} // namespace

std::unique_ptr<Backend> openBackend(BackendChoice choice, const BackendTuning& tuning)
{
    if (choice == BackendChoice::Cpu) {
        return openCpuBackend("chosen with --backend", tuning);
    }
    try {
        return openCudaBackend(choice == BackendChoice::Cuda ? "chosen with --backend" : "a usable GPU was found",
                               tuning);
    } catch (const GpuUnusable& error) {
        if (choice == BackendChoice::Cuda) {
            throw GpuError(fmt::format("cannot use CUDA: {}; {}, or else --backend cpu gives the same results",
                                       error.what(), error.remedy()));
        }
        return openCpuBackend(error.what(), tuning);
    }
}

bool gpuIsStuck()
{
    return stuckKernel;
}

void setGpuStuck(bool stuck)
{
    stuckKernel = stuck;
}

} // namespace tidemark
