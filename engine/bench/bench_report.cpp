#include "engine/bench/bench_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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

std::vector<std::string> caveatsOf(const Workload& workload, std::span<const BenchRow> rows)
{
    const std::size_t length = workload.cycle.size();
    std::vector<std::string> caveats;
    std::vector<std::string> partial;
    for (const BenchRow& row : rows) {
        if (row.measured.checked < length && !row.wholeJob) {
            partial.push_back(fmt::format("{} ({}%)", row.method, 100 * row.measured.checked / length));
        }
    }
    if (!partial.empty()) {
        caveats.push_back(fmt::format("These saw only the start of the data in their time, and compare fairly only if "
                                      "the rest is like it: {}.",
                                      fmt::join(partial, ", ")));
    }

    if (workload.readings.isWide()) {
        caveats.emplace_back(
            "The data needs float64, so Tidemark's index is wide. The baselines hold float32, and were "
            "given the readings rounded.");
    }

    const Batch all = workload.batch({});
    std::vector<UpdateHeader> last(workload.stations);
    for (const UpdateHeader& update : workload.start) {
        last[update.station] = update;
    }
    std::size_t unchanged = 0;
    for (const UpdateHeader& update : workload.cycle) {
        const UpdateHeader old = std::exchange(last[update.station], update);
        unchanged += std::ranges::equal(all.readingsOf(old).bytes(), all.readingsOf(update).bytes()) ? 1 : 0;
    }
    if (2 * unchanged > length) {
        caveats.push_back(fmt::format("{}% of the updates repeat their station's readings, as when a station has only "
                                      "one in the data. No rank moves then, which flatters the CPU.",
                                      100 * unchanged / length));
    }
    return caveats;
}

const BenchRow* bestOf(std::span<const BenchRow> rows, bool onGpu, bool batched)
{
    const BenchRow* best = nullptr;
    for (const BenchRow& row : rows) {
        if (row.ours && row.onGpu == onGpu && (row.batchSize > 1) == batched && !row.residentShare &&
            !row.shareOfNarrow && !row.predicts && row.channels == 1 &&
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
