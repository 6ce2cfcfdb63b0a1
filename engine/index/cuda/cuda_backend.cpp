#include "cuda_backend.h"

#include "cuda_handles.h"
#include "cuda_index.h"
#include "pass_limits.h"

#include <fmt/format.h>

#include <array>
#include <mutex>

namespace tidemark {
namespace {

class CudaBackend final : public Backend {
public:
    CudaBackend(BackendInfo info, const BackendTuning& tuning) : Backend(std::move(info)), m_tuning(tuning) {}

    std::unique_ptr<SortedIndex> createIndex(const Quantiles& quantiles) const override
    {
        return std::make_unique<CudaIndex>(quantiles, m_tuning);
    }

    BatchMemory allocateReadings(std::size_t count) const override { return allocatePinned<float>(count); }

    MemoryUse memoryUse(const SortedIndex& index) const override
    {
        std::size_t freeBytes = 0;
        std::size_t totalBytes = 0;
        check(cudaMemGetInfo(&freeBytes, &totalBytes));
        return {index.footprint().bytes, totalBytes - freeBytes, totalBytes, index.footprint()};
    }

    /// Several passes, so that most uploads hide behind the pass before.
    std::size_t fullBatch() const override { return std::size_t{8} * maxPassUpdates; }

private:
    BackendTuning m_tuning;
};

std::string nameOfUsableDevice()
{
    int driver = 0;
    check(cudaDriverGetVersion(&driver));
    if (driver == 0) {
        throw GpuError("no NVIDIA driver is installed");
    }
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status == cudaErrorInsufficientDriver) {
        throw GpuError(fmt::format("the NVIDIA driver supports CUDA {}.{}, and this build needs {}", driver / 1000,
                                   driver % 1000 / 10, CUDART_VERSION / 1000));
    }
    if (status == cudaErrorNoDevice) {
        throw GpuError("no NVIDIA GPU was found");
    }
    check(status);
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    return properties.name;
}

/// As the driver's tools write it.
std::string uuidOfDevice()
{
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    std::string text = "GPU";
    for (int at = 0; const char byte : properties.uuid.bytes) {
        const bool startsGroup = at == 0 || (at >= 4 && at <= 10 && at % 2 == 0);
        text += fmt::format("{}{:02x}", startsGroup ? "-" : "", static_cast<unsigned char>(byte));
        ++at;
    }
    return text;
}

/// Kernels load on first use, which takes milliseconds. This pays for that before any update is timed, and finds out
/// whether the card can run them.
void runEveryKernel(const BackendTuning& tuning)
{
    const std::vector<float> readings(maxUpdateReadings);
    CudaIndex index(Quantiles::standard(), tuning);
    Results results;
    const std::vector<UpdateHeader> shortPass(32);
    index.apply({shortPass, readings}, results);
    // Each length of argument list, each kind of sort, and last an index that is large enough for windows.
    StationId station = 0;
    for (const std::uint32_t count : {1U, 100U, 500U, 1000U, 2000U, maxUpdateReadings, 1U}) {
        const UpdateHeader update{station++, 0, count};
        index.apply({{&update, 1}, readings}, results);
    }
    std::array<std::uint64_t, 1> probe = {};
    index.keysAt(probe);
}

} // namespace

std::unique_ptr<Backend> openCudaBackend(const std::string& reason, const BackendTuning& tuning)
{
    BackendInfo info{true, nameOfUsableDevice(), reason, uuidOfDevice()};
    static std::once_flag launchedKernels;
    static std::once_flag residentKernel;
    std::call_once(launchedKernels, runEveryKernel, BackendTuning());
    if (tuning.resident) {
        std::call_once(residentKernel, runEveryKernel, tuning);
    }
    return std::make_unique<CudaBackend>(std::move(info), tuning);
}

} // namespace tidemark
