#pragma once

#include "engine/core/precision.h"

#include <chrono>
#include <cstdint>
#include <optional>

// How a predictor's kernels get at an index on the GPU. Streams are cudaStream_t, and keys are EntryKeys or WideKeys.

namespace tidemark {

/// The longest wait for the GPU. Empty means no limit.
using GpuTimeout = std::optional<std::chrono::nanoseconds>;

/// The index after one update. It is valid for work that is queued on `stream` before the next update.
struct DeviceView {
    /// If there are rank slices, the keys are theirs, `capacity` apart.
    struct Slices {
        std::uint32_t count = 0;
        std::uint32_t capacity = 0;
        /// Each slice's size and then the rank of its first key, `sizesStride` words apart.
        const std::uint32_t* sizes = nullptr;
        std::uint32_t sizesStride = 0;
    };

    const void* keys = nullptr;
    /// The readings held.
    std::uint32_t count = 0;
    /// The readings of the last update, in the order they came.
    const void* lastUpdate = nullptr;
    void* stream = nullptr;
    GpuTimeout timeout = std::nullopt;
    Width width = Width::Narrow;
    Slices slices = {};
};

/// A batch pass, which holds the index as of each of its updates. PassArrays describes the members. They are valid for
/// work that is queued on `stream` at once.
struct DevicePass {
    const void* merged = nullptr;
    std::uint32_t mergedCount = 0;
    const std::uint32_t* lives = nullptr;
    const std::uint16_t* aliveInTile = nullptr;
    const std::uint32_t* aliveInGroup = nullptr;
    const void* updates = nullptr;
    std::uint32_t updateCount = 0;
    const void* readings = nullptr;
    /// The reader's own, with the size that it asked for.
    void* scratch = nullptr;
    void* stream = nullptr;
    GpuTimeout timeout = std::nullopt;
    Width width = Width::Narrow;
};

/// With one of these, all updates of a batch go through passes. Its work is done when the index has answered.
class PassReader {
public:
    virtual ~PassReader() = default;

    virtual std::size_t longestPass() const = 0;
    virtual std::size_t scratchBytes(std::size_t tiles, std::size_t updates) const = 0;
    /// Queues its work. It gets the passes in order.
    virtual void read(const DevicePass& pass) = 0;
};

class LoneReader {
public:
    virtual ~LoneReader() = default;

    /// Queues its work right behind a lone update's launch. It is not called for an update that takes another path.
    virtual void read(const DeviceView& view) = 0;
};

class HostReader;

/// The GPU calls the first two, and the CPU the last.
struct DeviceReaders {
    PassReader* pass = nullptr;
    LoneReader* lone = nullptr;
    HostReader* host = nullptr;
};

} // namespace tidemark
