#include "backend.h"

#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"

namespace tidemark {

std::unique_ptr<Backend> openBackend(BackendChoice choice, const BackendTuning& tuning)
{
    if (choice == BackendChoice::Cpu) {
        return openCpuBackend("chosen with --backend", tuning);
    }
    try {
        return openCudaBackend(choice == BackendChoice::Cuda ? "chosen with --backend" : "a usable GPU was found",
                               tuning);
    } catch (const GpuError& error) {
        if (choice == BackendChoice::Cuda) {
            throw GpuError(std::string("cannot use CUDA: ") + error.what() + "; --backend cpu gives the same results");
        }
        return openCpuBackend(error.what(), tuning);
    }
}

} // namespace tidemark
