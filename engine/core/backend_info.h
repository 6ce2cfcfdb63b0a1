#pragma once

#include <cstddef>
#include <string>

namespace tidemark {

/// Memory that an index holds where it lives, and how often it has had to ask for more.
struct Footprint {
    std::size_t bytes = 0;
    std::size_t allocations = 0;
    /// Of the bytes, those of the sorted array and those of each station's own readings. The rest is working space.
    std::size_t sortedBytes = 0;
    std::size_t stationBytes = 0;
};

struct BackendInfo {
    bool onGpu = false;
    /// The name of the card or the processor.
    std::string device;
    /// Why this backend is the one in use.
    std::string reason;
    /// Of the card, by which NVML finds it.
    std::string uuid = {};
    /// Its number, as --device takes it.
    int card = 0;

    std::string name() const { return onGpu ? "cuda" : "cpu"; }
    /// "cpu on AMD EPYC (no NVIDIA driver is installed)".
    std::string description() const { return name() + " on " + device + " (" + reason + ")"; }
};

/// Device memory on the CUDA backend, host memory on the CPU backend.
struct MemoryUse {
    std::size_t ownBytes = 0;
    /// By all programs.
    std::size_t usedBytes = 0;
    std::size_t totalBytes = 0;
    /// What the index takes of `ownBytes`. Recordings do not hold it.
    Footprint index = {};
};

} // namespace tidemark
