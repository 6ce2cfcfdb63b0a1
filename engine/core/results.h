#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tidemark {

/// The shares of a batch's time in the index that were spent moving data. The rest was computing.
struct TransferShares {
    double upload = 0;
    double download = 0;
};

/// One result for each update of a batch. Reuse it between calls, and it stops allocating.
struct Results {
    /// Readings held after each update.
    std::vector<std::uint32_t> counts;
    /// `width` quantiles for each update; NaN where nothing is held.
    std::vector<float> values;
    std::size_t width = 0;
    TransferShares transfers = {};

    std::span<const float> quantiles(std::size_t update) const { return {values.data() + update * width, width}; }
};

} // namespace tidemark
