#pragma once

// A stand-in for the CUDA runtime and for Tidemark's kernels, which is linked in their place. It lets the host's side
// of the CUDA backend run anywhere, and produces faults that a real card cannot produce on request. Work runs as soon
// as it is queued, so it proves nothing about the kernels themselves or about the ordering of streams.

#include <cstddef>
#include <functional>
#include <string_view>

namespace tidemark::emulated {

/// Starts over with a healthy card, or with the listed troubles, such as "cards=2,capability=61":
///   driver=N       the CUDA version that the driver supports, such as 12040; 0 for no driver
///   cards=N        the number of cards
///   capability=N   the compute capability of card 0, times ten
///   busy=1         another process has card 0 to itself
///   watchdog=1     the driver ends long kernels
///   memory=N       MiB on each card
///   flips=1        a copy within the device changes a bit
///   dies=N         the Nth launch from now, and every call after it, fails
///   hangs=N        the Nth launch from now never ends
/// A program starts with the troubles in TIDEMARK_EMULATED_GPU.
void reset(std::string_view troubles = {});

struct Counts {
    std::size_t launches = 0;
    /// Calls that, on a real card, would have waited for a kernel that never ends.
    std::size_t blockedCalls = 0;
    std::size_t deviceBytes = 0;
    std::size_t mostDeviceBytes = 0;
};
/// The counts since the last reset.
Counts counts();

// For the emulated kernels.

/// Runs the kernel at once, unless the card has failed or hangs.
void launch(const std::function<void()>& kernel);
/// Runs the kernel on a thread of its own. The stream is busy until it returns.
void launchInBackground(const void* stream, std::function<void()> kernel);

} // namespace tidemark::emulated
