#pragma once

#include <cstddef>
#include <string>

namespace tidemark {

/// The memory that an index holds on its device, and how often it has had to allocate.
struct Footprint {
    std::size_t bytes = 0;
    std::size_t allocations = 0;
    /// The parts of `bytes` that hold the sorted array and the stations' own readings. The rest is working space.
    std::size_t sortedBytes = 0;
    std::size_t stationBytes = 0;

    Footprint& operator+=(const Footprint& other)
    {
        bytes += other.bytes;
        allocations += other.allocations;
        sortedBytes += other.sortedBytes;
        stationBytes += other.stationBytes;
        return *this;
    }
};

struct BackendInfo {
    bool onGpu = false;
    /// The name of the card or the processor.
    std::string device;
    /// Why this backend is the one in use.
    std::string reason;
    /// The card's UUID, by which NVML finds it.
    std::string uuid = {};
    /// The card's number, as --device takes it.
    int card = 0;

    std::string name() const { return onGpu ? "cuda" : "cpu"; }
    /// "cpu on AMD EPYC (no NVIDIA driver is installed)".
    std::string description() const { return name() + " on " + device + " (" + reason + ")"; }
};

/// Device memory on the CUDA backend, host memory on the CPU backend.
struct MemoryUse {
    std::size_t ownBytes = 0;
    /// Used by all programs together.
    std::size_t usedBytes = 0;
    std::size_t totalBytes = 0;
    /// The index's part of `ownBytes`. Recordings do not store it.
    Footprint index = {};
};

} // namespace tidemark
