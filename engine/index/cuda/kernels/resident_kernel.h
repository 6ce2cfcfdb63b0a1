#pragma once

#include "engine/index/cuda/kernels/lone_update.h"

#include <cuda_runtime_api.h>

#include <chrono>

namespace tidemark {

/// One update for a resident kernel. Each word holds the update's number in its upper half and 32 bits of data in its
/// lower half. So every word shows by itself whether it has arrived, and the words can be read in any order.
struct alignas(128) Message {
    static constexpr std::uint32_t headerWords = sizeof(LoneUpdate) / sizeof(std::uint32_t);
    static constexpr std::uint32_t firstReading = 16;
    /// A wide reading takes two words, its lower half first.
    template <class Key>
    static constexpr std::uint32_t readingWords = sizeof(NumberOf<Key>) / sizeof(std::uint32_t);
    template <class Key>
    static constexpr std::uint32_t wordCount = firstReading + maxShortReadings * readingWords<Key>;
    /// The request to exit. It goes in the first word, in place of the count of readings.
    static constexpr std::uint32_t exitRequest = ~0U;

    static constexpr std::uint64_t word(std::uint32_t number, std::uint32_t payload)
    {
        return std::uint64_t{number} << 32 | payload;
    }
    static constexpr std::uint32_t numberOf(std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); }

    std::uint64_t words[firstReading + 2 * maxShortReadings];
};

/// In pinned host memory, and all zero before the first message. Updates are numbered from 1.
struct Mailbox {
    Message message;
    /// Written when the kernel exits: the number of the first update that it did not apply.
    std::uint64_t exitedBefore;
};

/// The device's copy of the messages, and the blocks' shared counters. All zero at the launch.
struct Relay {
    /// Indexed by number modulo 4. The host is at most one update ahead of the slowest block, and the request to exit
    /// is at most one further.
    Message messages[4];
    std::uint32_t arrivals;
    std::uint32_t exiting;
};

/// The kernel exits after this long, well before a display's watchdog would end it.
inline constexpr std::chrono::milliseconds residentLifetime{80};

/// Whether the device has room for all blocks at once.
template <class Key>
bool residentKernelFits(const LoneArrays<Key>& arrays, std::uint32_t tiles);

/// Starts a kernel that applies each message as launchLoneUpdate would, swapping inputs and outputs after each. It
/// always applies the message that is already in the mailbox.
template <class Key>
void launchResidentKernel(const LoneArrays<Key>& arrays, std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox,
                          Relay* relay, cudaStream_t stream);

} // namespace tidemark
