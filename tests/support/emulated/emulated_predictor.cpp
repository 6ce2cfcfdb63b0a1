// The runtime's calls that load and launch a compiled predictor. The predictor's code is ignored: every predictor
// behaves like resources/predictors/median.cu.

#include "tests/support/emulated/emulated_gpu.h"

#include "engine/index/entry_key.h"

#include <cuda_runtime_api.h>

#include <array>
#include <cmath>
#include <cstring>

using namespace tidemark;
using namespace tidemark::emulated;

namespace {

char predictKernel = 0;
char otherKernel = 0;
std::array<std::uint64_t, 4> predictorShape = {8, 1, 1, sizeof(double)};
char predictorOutputs[] = "median";

struct PredictorsFleet {
    const void* keys;
    std::int64_t time;
    std::uint32_t count;
    StationId station;
    bool wide;

    double median() const
    {
        return wide ? valueOf(static_cast<const WideKey*>(keys)[count / 2])
                    : widened(valueOf(static_cast<const EntryKey*>(keys)[count / 2]));
    }
};

/// A call that fails leaves its results unwritten.
cudaError_t ifSuccessful(cudaError_t status, const auto& answer)
{
    if (status == cudaSuccess) {
        answer();
    }
    return status;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's.

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* /*code*/, cudaJitOption* /*jitOptions*/,
                                void** /*jitValues*/, unsigned /*jitCount*/, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned /*count*/)
{
    return ifSuccessful(cudaDeviceSynchronize(), [=] { *library = reinterpret_cast<cudaLibrary_t>(&otherKernel); });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t /*library*/)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t /*library*/, const char* name)
{
    return ifSuccessful(cudaGetLastError(), [=] {
        *kernel =
            reinterpret_cast<cudaKernel_t>(name == std::string_view("tidemarkPredict") ? &predictKernel : &otherKernel);
    });
}

cudaError_t cudaLibraryGetGlobal(void** address, std::size_t* bytes, cudaLibrary_t /*library*/, const char* name)
{
    return ifSuccessful(cudaGetLastError(), [=] {
        const bool isShape = name == std::string_view("tidemarkShape");
        *address = isShape ? static_cast<void*>(predictorShape.data()) : predictorOutputs;
        *bytes = isShape ? sizeof predictorShape : sizeof predictorOutputs;
    });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 /*blocks*/, dim3 /*threads*/, void** arguments,
                             std::size_t /*shared*/, cudaStream_t /*stream*/)
{
    launch([=] {
        if (kernel == &predictKernel) {
            PredictorsFleet fleet{};
            std::memcpy(&fleet, arguments[0], sizeof fleet);
            **static_cast<double**>(arguments[2]) = fleet.count > 0 ? fleet.median() : NAN;
        }
    });
    return cudaGetLastError();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
