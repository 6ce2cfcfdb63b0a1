#pragma once

#include "engine/index/cuda/kernels/lone_update.h"

#include <cuda_runtime_api.h>

#include <chrono>

namespace tidemark {

/// One update on its way to a resident kernel. Each word has 32 bits of it below the update's number, so a word that
/// is read whole shows by itself whether it has arrived, and none has to be read after another.
struct alignas(128) Message {
    static constexpr std::uint32_t headerWords = sizeof(LoneUpdate) / sizeof(std::uint32_t);
    static constexpr std::uint32_t firstReading = 16;
    static constexpr std::uint32_t wordCount = firstReading + maxLoneReadings;
    /// In the first word, in place of a count of readings.
    static constexpr std::uint32_t leave = ~0U;

    static constexpr std::uint64_t word(std::uint32_t number, std::uint32_t payload)
    {
        return std::uint64_t{number} << 32 | payload;
    }
    static constexpr std::uint32_t numberOf(std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); }

    std::uint64_t words[wordCount];
};

/// In pinned host memory, and all zero before the first message. Updates are numbered from 1.
struct Mailbox {
    Message message;
    /// Once the kernel has decided to leave: the number of the first update that it does not apply.
    std::uint64_t leftBefore;
};

/// In device memory, and all zero at the launch.
struct Relay {
    /// By number. The host is at most one update ahead of the slowest block, and the word to leave one more.
    Message messages[4];
    std::uint32_t arrivals;
    std::uint32_t over;
};

/// The kernel leaves after this long, far inside a display's watchdog.
inline constexpr std::chrono::milliseconds residence{80};

/// Whether the device has room for all blocks at once.
bool residentKernelFits(const LoneArrays& arrays, std::uint32_t tiles);

/// Starts a kernel that applies each message as launchLoneUpdate would, with inputs and outputs changing places after
/// every one. It takes at least the message that is in the mailbox already.
void launchResidentKernel(const LoneArrays& arrays, std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox,
                          Relay* relay, cudaStream_t stream);

} // namespace tidemark
