#pragma once

#include <cstdint>
#include <string>

namespace tidemark {

struct RecordingStatus {
    std::string path;
    bool running = false;
    /// Committed to the file.
    std::uint64_t updates = 0;
    std::uint64_t bytes = 0;
    std::uint64_t commits = 0;
    /// Applied since it failed, or shortly before, and so not in the file.
    std::uint64_t lost = 0;
    /// What stopped it and what the file holds; empty unless it failed.
    std::string error;
};

} // namespace tidemark
