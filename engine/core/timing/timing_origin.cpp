#include "engine/core/timing/timing_origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tidemark {

void TimingOrigin::add(const TimingOrigin& later)
{
    if (later.empty()) {
        return;
    }
    for (const std::string& source : later.sources) {
        if (std::ranges::count(sources, source) == 0) {
            sources.push_back(source);
        }
    }
    gpu = later.gpu.empty() ? gpu : later.gpu;
    cpu = later.cpu.empty() ? cpu : later.cpu;
    batchLimit = std::max(batchLimit, later.batchLimit);
}

std::string TimingOrigin::workload() const
{
    return fmt::format("{}{}", fmt::join(sources, ", "),
                       batchLimit > 0 ? fmt::format(", batches of at most {}", batchLimit) : "");
}

BackendInfo TimingOrigin::backend() const
{
    return {cpu.empty(), gpu + (cpuTookOver() ? ", then " : "") + cpu, {}};
}

} // namespace tidemark
