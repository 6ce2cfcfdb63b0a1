#pragma once

#include <cstdint>

namespace tidemark {

/// The numbers are those in recordings.
enum class StepKind : std::uint8_t {
    Update = 0,
    /// Sets a station's readings without a result: an expiry, or part of a state that is being loaded.
    Silent = 1,
    /// Forgets all stations of the source, and their part in the clock.
    Reset = 2,
    /// These two carry an Aside, and no station.
    Alert = 3,
    Memory = 4,
    /// An update from before the place that was sought: the forecast and the checks learn from it, and it has no result
    /// of its own. It is never recorded as such.
    Recalled = 5,
};

constexpr bool isAside(StepKind kind)
{
    return kind == StepKind::Alert || kind == StepKind::Memory;
}

constexpr bool namesAStation(StepKind kind)
{
    return kind != StepKind::Reset && !isAside(kind);
}

} // namespace tidemark
