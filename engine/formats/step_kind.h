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
};

} // namespace tidemark
