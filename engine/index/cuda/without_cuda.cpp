#include "cuda_backend.h"

namespace tidemark {

std::unique_ptr<Backend> openCudaBackend(const std::string& /*reason*/, const BackendTuning& /*tuning*/)
{
    throw GpuError("this is a CPU-only build: " TIDEMARK_NO_CUDA_REASON);
}

} // namespace tidemark
