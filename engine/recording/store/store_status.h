#pragma once

#include <cstdint>
#include <string>

namespace tidemark {

struct StoreStatus {
    std::string path;
    /// These are as of the last commit. The updates include those of segments that have been dropped.
    std::uint64_t updates = 0;
    std::uint64_t bytes = 0;
    std::uint64_t segments = 0;
    /// The updates since the start that were applied, but could not be stored.
    std::uint64_t lost = 0;
    /// Why it cannot be written at present. Empty if it can.
    std::string error;
};

} // namespace tidemark
