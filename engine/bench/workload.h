#pragma once

#include "engine/index/backend.h"

#include <functional>
#include <string>
#include <vector>

namespace tidemark {

/// A cycle of updates. It leaves the index as it found it, so it can be repeated and has the same answers each time.
struct Workload {
    std::string name;
    std::uint32_t stations = 0;
    std::vector<UpdateHeader> cycle;
    /// What the index holds at the start: each station's last update in the cycle.
    std::vector<UpdateHeader> start;
    /// Owns the readings, in the kind of memory that the workload's backend reads fastest.
    BatchMemory memory;
    std::span<const float> readings;
    std::string description = {};

    Batch batch(std::span<const UpdateHeader> updates) const { return {updates, readings}; }
    std::uint32_t heldAtStart() const;
    std::uint32_t mostHeld() const;
    double readingsPerUpdate() const;
};

/// Lays the updates' readings end to end, ignoring their offsets, and calls `fill` to write those of each update.
Workload makeWorkload(const Backend& backend, std::string name, std::vector<UpdateHeader> cycle,
                      const std::function<void(std::size_t update, std::span<float> readings)>& fill);

/// The first `updates` updates of sim:uniform. With 1,024 stations and readings it is the standard workload.
Workload makeUniformWorkload(const Backend& backend, std::uint32_t stations, std::uint32_t readings,
                             std::size_t updates);

/// A copy in ordinary memory, with each update's readings in order.
Workload withSortedUpdates(const Workload& workload);

} // namespace tidemark
