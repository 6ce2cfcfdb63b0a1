#pragma once

#include "engine/core/readings.h"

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
    /// `width` quantiles for each update; NaN where nothing is held. They are wide if the index is.
    ReadingBuffer values;
    std::size_t width = 0;
    TransferShares transfers = {};
    /// The median of each update's own readings, at the width of `values`, if the index was asked for them. It is empty
    /// if the index has found none, and NaN for each that it has not found.
    ReadingBuffer stationMedians = {};

    Readings quantiles(std::size_t update) const { return values.view().subspan(update * width, width); }
};

} // namespace tidemark
