#pragma once

#include <string>
#include <vector>

namespace tidemark {

struct Card {
    std::string name;
    /// As the driver's tools write it.
    std::string uuid;
    int major = 0;
    int minor = 0;
};

/// The latest CUDA that the driver supports, such as "13.0". Throws GpuUnusable if there is no driver.
std::string cudaOfDriver();

/// In the order of their numbers; never empty. Throws GpuUnusable or GpuError.
std::vector<Card> listCards();

/// Makes it the calling thread's. Throws GpuUnusable or GpuError.
Card selectCard(int number);

} // namespace tidemark
