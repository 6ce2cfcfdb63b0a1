#pragma once

#include "engine/bench/channels/workload_series.h"

namespace tidemark {

/// A workload's updates as bySeries() spreads them. Each goes to two channels: that of its variable's whole fleet, and
/// that of its station's group.
struct ChannelWorkload {
    /// Its updates have the channel's own station ids, and the workload's offsets.
    struct Channel {
        std::vector<UpdateHeader> cycle;
        /// The place of each in the workload's cycle.
        std::vector<std::size_t> places;
        std::vector<UpdateHeader> start;
    };

    /// Those of the whole fleet come first.
    std::vector<Channel> channels;
    /// In all channels, at the start.
    std::uint32_t held = 0;
    /// A row for each update of the workload. See putInRows().
    Results expected;
};

ChannelWorkload spreadOverChannels(const Workload& workload, const Quantiles& quantiles);

/// Copies a channel's results into the rows at these places, less `firstPlace`. A row has the whole fleet's quantiles
/// and then the group's. Its count must start as 0, and becomes the sum of the two.
void putInRows(const Results& results, ChannelId channel, std::span<const std::size_t> places, std::size_t firstPlace,
               Results& rows);

} // namespace tidemark
