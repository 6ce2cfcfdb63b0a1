#pragma once

#include "engine/core/batch.h"
#include "engine/index/cpu/look_ups/fixed_point_sum.h"

// How a predictor gets at an index on the CPU.

namespace tidemark {

struct RankedKey {
    std::uint32_t rank = 0;
    std::uint64_t valueKey = 0;
};

/// The index just after one update. Ranks must exist.
class HostView {
public:
    virtual ~HostView() = default;

    virtual std::uint32_t count() const = 0;
    virtual Width width() const = 0;

    /// The upper half of the key at this rank.
    virtual std::uint64_t valueKeyAt(std::uint32_t rank) = 0;
    /// A rank that is likely to be asked for, and costs nothing. If there is none, it is count().
    virtual RankedKey likelyValueKey() const = 0;
    virtual StationId stationAt(std::uint32_t rank) = 0;
    /// How many readings are less. None is less than NaN.
    virtual std::uint32_t countBelow(double limit) = 0;
    /// The sum of the `count` least readings.
    virtual FixedPointSum sumOfLeast(std::uint32_t count) = 0;
    /// All EntryKeys or WideKeys, in order. It costs a fold.
    virtual const void* keys() = 0;
};

class HostReader {
public:
    virtual ~HostReader() = default;

    /// It is called after each update of a batch, in order, on the thread that applies it.
    virtual void read(HostView& view) = 0;
};

} // namespace tidemark
