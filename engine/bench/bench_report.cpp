#include "bench_report.h"

#include <algorithm>

namespace tidemark {
namespace {

double speedOf(const BenchRow& row, bool batched)
{
    return batched ? row.measured.updatesPerSecond : 1 / row.measured.p50Us;
}

} // namespace

std::uint64_t BenchReport::wrong() const
{
    std::uint64_t total = 0;
    const auto add = [&](std::span<const BenchRow> rows) {
        for (const BenchRow& row : rows) {
            total += row.measured.wrong;
        }
    };
    add(load);
    for (const WorkloadRows& workload : workloads) {
        add(workload.rows);
    }
    for (const Sweep& sweep : sweeps) {
        std::ranges::for_each(sweep.rows, add);
    }
    return total;
}

const BenchRow* bestOf(std::span<const BenchRow> rows, bool onGpu, bool batched)
{
    const BenchRow* best = nullptr;
    for (const BenchRow& row : rows) {
        if (row.ours && row.onGpu == onGpu && (row.batchSize > 1) == batched && !row.residentShare &&
            (best == nullptr || speedOf(row, batched) > speedOf(*best, batched))) {
            best = &row;
        }
    }
    return best;
}

std::optional<double> gpuAdvantage(std::span<const BenchRow> rows, bool batched)
{
    const BenchRow* const gpu = bestOf(rows, true, batched);
    const BenchRow* const cpu = bestOf(rows, false, batched);
    if (gpu == nullptr || cpu == nullptr) {
        return std::nullopt;
    }
    return speedOf(*gpu, batched) / speedOf(*cpu, batched);
}

std::optional<std::uint32_t> breakEven(const Sweep& sweep, bool batched)
{
    std::optional<std::uint32_t> from;
    for (std::size_t i = sweep.sizes.size(); i-- > 0 && gpuAdvantage(sweep.rows[i], batched) > 1.0;) {
        from = sweep.sizes[i];
    }
    return from;
}

} // namespace tidemark
