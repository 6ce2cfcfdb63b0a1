// Stubs for the benchmark's own kernels, which would otherwise bring the real CUDA runtime into the program.

#include "engine/bench/gpu_floors.h"
#include "engine/bench/method.h"

namespace tidemark {
namespace {

[[noreturn]] void refuse()
{
    throw GpuError("an emulated GPU cannot be measured");
}

} // namespace

Floors::Gpu measureGpuFloors()
{
    refuse();
}

std::unique_ptr<Method> createRecipe(const Workload& /*workload*/, const Quantiles& /*quantiles*/)
{
    refuse();
}

std::unique_ptr<Method> createTunedThrust(const Workload& /*workload*/, const Quantiles& /*quantiles*/)
{
    refuse();
}

std::unique_ptr<Method> createResort(const Workload& /*workload*/, const Quantiles& /*quantiles*/)
{
    refuse();
}

} // namespace tidemark
