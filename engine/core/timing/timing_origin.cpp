#include "engine/core/timing/timing_origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tidemark {
namespace {

template <class Item>
void appendThoseMissing(std::vector<Item>& items, const std::vector<Item>& more)
{
    for (const Item& item : more) {
        if (std::ranges::find(items, item) == items.end()) {
            items.push_back(item);
        }
    }
}

} // namespace

void TimingOrigin::add(const TimingOrigin& later)
{
    if (later.empty()) {
        return;
    }
    appendThoseMissing(sources, later.sources);
    appendThoseMissing(variables, later.variables);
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
