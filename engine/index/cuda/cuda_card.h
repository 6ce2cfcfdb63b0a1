#pragma once

#include <string>
#include <vector>

namespace tidemark {

struct Card {
    std::string name;
    /// In the form that nvidia-smi prints.
    std::string uuid;
    int major = 0;
    int minor = 0;
};

/// The latest CUDA that the driver supports, such as "13.0". Throws GpuUnusable if there is no driver.
std::string cudaOfDriver();

/// Returns the cards in CUDA's order, and at least one. Throws GpuUnusable or GpuError.
std::vector<Card> listCards();

/// Makes this card the calling thread's current device. Throws GpuUnusable or GpuError.
Card selectCard(int number);

} // namespace tidemark
