#pragma once

// A stand-in for the CUDA runtime and for Tidemark's kernels, which is linked in their place. With it the host's side
// of the CUDA backend runs anywhere, and meets faults that a real card would not have on request. Work is done as it is
// queued, so it shows nothing about the kernels themselves or the order of streams.

#include <cstddef>
#include <functional>
#include <string_view>

namespace tidemark::emulated {

/// Starts over with a sound card, or with the troubles listed, such as "cards=2,capability=61":
///   driver=N       the CUDA version that the driver supports, such as 12040; 0 for no driver
///   cards=N        how many there are
///   capability=N   of card 0, times ten
///   slow=N         the driver takes N ms to find the cards
///   busy=1         card 0 is another process's
///   watchdog=1     the driver ends long kernels
///   memory=N       MiB on each card
///   flips=1        a copy within the device changes a bit
///   dies=N         the Nth launch from now, and every call after it, fails
///   hangs=N        the Nth launch from now never ends
/// A program starts with those of TIDEMARK_EMULATED_GPU.
void reset(std::string_view troubles = {});

struct Counts {
    std::size_t launches = 0;
    /// Calls that, on a real card, would have waited for a kernel that never ends.
    std::size_t blockedCalls = 0;
    std::size_t deviceBytes = 0;
    std::size_t mostDeviceBytes = 0;
};
/// Since the last reset.
Counts counts();

// For the emulated kernels.

/// Runs it at once, unless the card has died or hangs.
void launch(const std::function<void()>& kernel);
/// Runs it on a thread of its own, as work of that stream.
void launchInBackground(const void* stream, std::function<void()> kernel);

} // namespace tidemark::emulated
