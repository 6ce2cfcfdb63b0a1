#pragma once

#include "engine/core/backend_info.h"

#include <vector>

namespace tidemark {

/// What a backend is called in charts and recordings if the CPU took over during the timings.
inline constexpr const char* takenOverBackendName = "cuda, then cpu";

/// What gave the updates of some timing samples, and what answered them.
struct TimingOrigin {
    /// The sources' titles, with their speeds, in order of first appearance.
    std::vector<std::string> sources;
    /// The card and the processor. One that answered none of the updates is empty.
    std::string gpu;
    std::string cpu;
    /// The user's limit on the updates in a batch, or 0.
    std::size_t batchLimit = 0;

    void add(const TimingOrigin& later);
    void add(const BackendInfo& backend) { (backend.onGpu ? gpu : cpu) = backend.device; }

    bool empty() const { return sources.empty(); }
    bool cpuTookOver() const { return !gpu.empty() && !cpu.empty(); }
    /// "a.csv, sim:ocean at speed 10".
    std::string workload() const;
    /// The one that answered the last update. Its device names both if the CPU took over.
    BackendInfo backend() const;
};

} // namespace tidemark
