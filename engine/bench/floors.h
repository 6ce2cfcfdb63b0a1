#pragma once

#include "engine/index/backend.h"

#include <optional>

namespace tidemark {

/// The latencies and rates of the bare hardware, which no method can beat.
struct Floors {
    struct Gpu {
        /// The p50 of an empty launch whose answer is polled in pinned memory.
        double launchUs = 0;
        /// The p50 of a word sent to a kernel that is already running, and back.
        double pingUs = 0;
        /// From pinned memory to the device.
        double linkBytesPerSecond = 0;
        /// A copy within the device, counting each byte once.
        double deviceCopyBytesPerSecond = 0;
    };

    /// A copy by one core, of more than its caches hold.
    double hostCopyBytesPerSecond = 0;
    std::optional<Gpu> gpu;
};

Floors measureFloors(const Backend& backend);

} // namespace tidemark
