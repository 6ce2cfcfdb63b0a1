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
    /// After a failure, the number of updates that were applied but are not in the file.
    std::uint64_t lost = 0;
    /// After a failure, a message with the cause and what the file holds. Otherwise empty.
    std::string error;
};

} // namespace tidemark
