#pragma once

#include "engine/index/channel_index.h"

namespace tidemark {

/// A summary of the readings in an index, whose size does not depend on their number. Every figure is exact.
struct Distribution {
    static constexpr std::uint32_t mostPoints = 1025;

    std::uint32_t held = 0;
    /// The readings at evenly spaced ranks, from the least to the greatest; all of them if there are few.
    std::vector<double> sorted;
    /// A bin holds the readings from its edge up to, but not including, the next edge. Far outliers are in no bin,
    /// because covering them would squeeze all other readings into a few bins.
    std::vector<double> edges;
    /// For each edge, how many readings are less.
    std::vector<std::uint32_t> below;

    std::uint32_t rankOfPoint(std::size_t point) const;
    std::uint32_t countIn(std::size_t bin) const { return below[bin + 1] - below[bin]; }
};

Distribution distributionOf(SortedIndex& index);
/// `width` is the one that the channel's readings need.
Distribution distributionOf(ChannelIndex& index, ChannelId channel, Width width);

} // namespace tidemark
