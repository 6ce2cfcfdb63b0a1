#include "engine/index/cuda/cuda_backend.h"

namespace tidemark {

std::unique_ptr<Backend> openCudaBackend(const std::string& /*reason*/, const BackendTuning& /*tuning*/)
{
    throw GpuUnusable(GpuUnusable::Kind::Absent, "this is a CPU-only build: " TIDEMARK_NO_CUDA_REASON,
                      "build Tidemark with nvcc 13 or later");
}

} // namespace tidemark
