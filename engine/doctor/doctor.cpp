#include "engine/doctor/doctor.h"

#include "engine/analysis/predictor/cpu/system_compiler.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/doctor/gpu_checks.h"
#include "engine/index/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

using enum Health;

/// Goes on from the example with a batch that replaces station 2's reading by the double just above the median.
bool keepsEveryDigit(SortedIndex& index, std::size_t batchSize)
{
    const std::vector<double> readings(batchSize, std::nextafter(2.6, 3));
    std::vector<UpdateHeader> updates(batchSize);
    for (std::uint32_t i = 0; i < batchSize; ++i) {
        updates[i] = {2, i, 1};
    }
    Results results;
    index.apply({updates, readings}, results);
    return results.values.value(batchSize - 1) == 2.6 && index.entries().at(6) == Entry{readings.back(), 2};
}

/// Applies the example of docs/results.md `times` times over, in batches of this size.
bool exampleIsRight(const Backend& backend, std::size_t batchSize, int times)
{
    const std::vector<float> readings = {1.5F, 1.7F, 2.2F, 2.3F, 2.6F, 2.4F, 2.5F, 2.6F, 2.8F, 2.5F, 2.7F, 2.9F, 3.0F};
    const std::vector<Entry> sorted = {{1.5, 0}, {1.7, 0}, {2.2, 0}, {2.3, 0}, {2.5, 1},
                                       {2.6, 0}, {2.7, 1}, {2.8, 2}, {2.9, 1}, {3.0, 1}};
    std::vector<UpdateHeader> updates;
    std::vector<float> all;
    for (int time = 0; time < times; ++time) {
        const auto at = static_cast<std::uint32_t>(all.size());
        updates.insert(updates.end(), {{0, at, 5}, {1, at + 5, 3}, {2, at + 8, 1}, {1, at + 9, 4}});
        all.insert(all.end(), readings.begin(), readings.end());
    }
    const std::unique_ptr<SortedIndex> index = backend.createIndex(Quantiles::parse("50"));
    Results results;
    for (std::size_t done = 0; done < updates.size(); done += batchSize) {
        index->apply({std::span(updates).subspan(done, batchSize), all}, results);
    }
    return results.values.value(results.values.size() - 1) == 2.6 && index->entries() == sorted &&
           keepsEveryDigit(*index, batchSize);
}

/// Tries single updates, a short batch and a long batch, because the three take different paths.
Diagnosis tryExample(const Backend& backend)
{
    const std::string topic = backend.info().name() + " backend";
    if (exampleIsRight(backend, 1, 1) && exampleIsRight(backend, 32, 8) && exampleIsRight(backend, 4000, 1000)) {
        return {Fine, topic, "the worked example is right, with median 2.6, on " + backend.info().device};
    }
    return {Failed, topic, "the worked example came out wrong on " + backend.info().device};
}

void checkGpu(const DoctorPlan& plan, [[maybe_unused]] RoundTripData& data, const DiagnosisHandler& report)
{
    constexpr std::array topics = {"driver", "device", "memory", "watchdog", "link", "round trip", "cuda backend"};
    std::size_t next = 0;
    const DiagnosisHandler inTurn = [&](const Diagnosis& diagnosis) {
        next = std::ranges::find(topics, diagnosis.topic) - topics.begin() + 1;
        report(diagnosis);
    };
    try {
        if (plan.backend == BackendChoice::Cpu) {
            inTurn({Skipped, topics[next], "--backend cpu leaves the GPU alone"});
        } else {
#ifdef TIDEMARK_HAS_CUDA
            checkCard(plan.device, data, inTurn);
#endif
            inTurn(tryExample(*openCudaBackend("", {.device = plan.device, .gpuTimeout = doctorTimeout})));
        }
    } catch (const GpuUnusable& error) {
        const bool expected = error.kind() == GpuUnusable::Kind::Absent && plan.backend == BackendChoice::Auto;
        inTurn({expected ? Note : Failed, topics[next],
                fmt::format("{}; to use a GPU, {}", error.what(), error.remedy())});
    } catch (const GpuError& error) {
        inTurn({Failed, topics[next], error.what()});
    }
    for (; next < topics.size(); ++next) {
        report({Skipped, topics[next], "no GPU is in use"});
    }
}

Diagnosis checkCompilers()
{
    const std::string gpu = whyPredictorsCannotCompile();
    const std::string cpu = whyCpuPredictorsCannotCompile();
    return {gpu.empty() && cpu.empty() ? Fine : Note, "predictors",
            fmt::format("{}; {}", gpu.empty() ? "NVRTC compiles them for the GPU" : gpu,
                        cpu.empty() ? findSystemCompiler() + " compiles them for the CPU" : cpu)};
}

} // namespace

std::string_view nameOf(Health health)
{
    return std::array{"ok", "note", "skipped", "FAILED"}[static_cast<std::size_t>(health)];
}

void runDoctor(const DoctorPlan& plan, const DiagnosisHandler& report)
{
    RoundTripData data(plan.file);
    checkGpu(plan, data, report);
    report(tryExample(*openBackend(BackendChoice::Cpu)));
    report(checkCompilers());
}

} // namespace tidemark
