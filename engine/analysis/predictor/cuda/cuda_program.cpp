#include "engine/analysis/predictor/cuda/cuda_program.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_waits.h"

#include <fmt/format.h>

namespace tidemark {

void CudaProgram::Unload::operator()(cudaLibrary_t library) const
{
    if (!gpuIsStuck()) {
        cudaLibraryUnload(library);
    }
}

CudaProgram::CudaProgram(const std::string& code)
{
    cudaLibrary_t library = nullptr;
    const cudaError_t status =
        outcomeOf(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    m_library.reset(library);
    if (status != cudaSuccess) {
        throw PredictorError(fmt::format("the GPU cannot load it: {}", cudaGetErrorString(status)));
    }
}

void CudaProgram::launch(const KernelLaunch& launch, void* argument, const KernelQueue& queue)
{
    // A kernel's first launch loads its code, which waits for earlier kernels without a timeout. So each kernel is
    // waited for here the first time, before the next can be loaded.
    cudaKernel_t& kernel = m_kernels[launch.name];
    const bool first = kernel == nullptr;
    if (first) {
        awaitWork(queue.stream, queue.timeout);
        check(cudaLibraryGetKernel(&kernel, m_library.get(), launch.name));
    }
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{launch.blocks, launch.threads, 0, queue.stream, &early, launch.early ? 1U : 0U};
    check(cudaLaunchKernelExC(&config, kernel, &argument));
    if (first) {
        awaitWork(queue.stream, queue.timeout);
    }
}

int gpuArchitecture()
{
    int device = 0;
    int major = 0;
    int minor = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
    return 10 * major + minor;
}

} // namespace tidemark
