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
    Readings readings;
    std::string description = {};
    /// Whether equal readings are a trait of the data, and not just of float32's few digits.
    bool trueTies = false;

    Batch batch(std::span<const UpdateHeader> updates) const { return {updates, readings}; }
    std::uint32_t heldAtStart() const;
    std::uint32_t mostHeld() const;
    double readingsPerUpdate() const;
};

/// In the order of the cycle.
std::vector<UpdateHeader> lastOfEachStation(std::span<const UpdateHeader> cycle, std::size_t stations);

template <class Number>
using FillUpdate = std::function<void(std::size_t update, std::span<Number> readings)>;

/// Lays the updates' readings end to end, ignoring their offsets, and calls `fill` to write those of each update.
template <class Number = float>
Workload makeWorkload(const Backend& backend, std::string name, std::vector<UpdateHeader> cycle,
                      const FillUpdate<std::type_identity_t<Number>>& fill);

/// The first `updates` updates of sim:uniform. With 1,024 stations and readings it is the standard workload.
Workload makeUniformWorkload(const Backend& backend, std::uint32_t stations, std::uint32_t readings,
                             std::size_t updates);

/// A copy as the baselines take it: float32 in ordinary memory, with each update's readings in order.
Workload withSortedFloats(const Workload& workload);

/// A wide copy of a narrow workload, with random bits in all the places that float32 lacks. True ties stay ties.
Workload withEveryDigit(const Backend& backend, const Workload& narrow);

} // namespace tidemark
