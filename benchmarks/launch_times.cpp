#include "benchmarks/launch_times.h"

#include "engine/bench/median_time.h"
#include "engine/bench/method.h"
#include "engine/bench/named_workloads.h"
#include "engine/core/clock.h"
#include "engine/core/time.h"
#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/distribution.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

constexpr std::size_t repeats = 10;

/// Times an operation on the host until the GPU is idle again, so none of its launches can have taken longer.
void timeOperation(SortedIndex& index, const char* name, const auto& operation)
{
    std::vector<double> milliseconds(repeats);
    for (std::size_t time = 0; time < repeats; ++time) {
        const Instant start = WallClock::now();
        operation(time);
        index.finish();
        milliseconds[time] = 1e3 * toSeconds(WallClock::now() - start);
    }
    fmt::print("{} readings held, {}: median {:.1f} ms, at most {:.1f}\n", index.size(), name, medianOf(milliseconds),
               std::ranges::max(milliseconds));
}

void timeOrdinaryOperations(const Backend& backend, const Workload& workload)
{
    const std::unique_ptr<Method> method = createIndexMethod(backend, workload, Quantiles::standard());
    SortedIndex& index = *method->index();
    Results results;
    for (const auto& [name, size] :
         {std::pair("a lone update and its fold", 1), std::pair("a short pass", 96), std::pair("a full pass", 2048)}) {
        timeOperation(index, name, [&](std::size_t time) {
            index.apply(workload.batch(std::span(workload.cycle).subspan(time * size, size)), results);
        });
    }
    timeOperation(index, "the longest update", [&](std::size_t time) {
        const UpdateHeader update{0, static_cast<std::uint32_t>(time), maxUpdateReadings};
        index.apply(workload.batch({&update, 1}), results);
    });
    timeOperation(index, "splitting the keys for the library", [&](std::size_t) { index.deviceColumns(); });
    timeOperation(index, "the window's distribution", [&](std::size_t) { distributionOf(index); });
}

void timeResidentKernel(const Workload& workload)
{
    const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Cuda, {.resident = true});
    const std::unique_ptr<Method> method = createIndexMethod(*backend, workload, Quantiles::standard());
    SortedIndex& index = *method->index();
    Results results;
    timeOperation(index, "a resident kernel, left to end by itself", [&](std::size_t time) {
        index.apply(workload.batch({&workload.cycle[time], 1}), results);
        check(cudaDeviceSynchronize()); // Before finish(), which would ask the kernel to exit.
    });
    if (index.residentUpdates() != repeats) {
        throw std::runtime_error("no resident kernel took the updates, so that last time is not one's");
    }
}

} // namespace

void measureLaunches(const Backend& backend)
{
    const Workload workload =
        makeWorkload(backend, *std::ranges::max_element(namedWorkloads(), {}, &WorkloadShape::stations));
    timeOrdinaryOperations(backend, workload);
    timeResidentKernel(workload);
}

} // namespace tidemark
