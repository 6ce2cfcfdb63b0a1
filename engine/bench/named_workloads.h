#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// A workload in which the stations take turns.
struct WorkloadShape {
    enum class Values { Uniform, Clustered, Drifting, Equal };

    const char* name;
    const char* description;
    std::uint32_t stations;
    std::uint32_t shortest;
    std::uint32_t longest;
    Values values = Values::Uniform;
    /// How often each station reports in a cycle: at least twice, or no update would change anything.
    std::uint32_t rounds = 64;
    bool quick = false;
    /// Too large for the CPU methods to load in reasonable time, so they run it only if no GPU is in use.
    bool forGpu = false;
};

/// The first is the standard workload.
std::span<const WorkloadShape> namedWorkloads();

Workload makeWorkload(const Backend& backend, const WorkloadShape& shape);

} // namespace tidemark
