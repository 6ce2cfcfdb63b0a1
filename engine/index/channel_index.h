#pragma once

#include "engine/core/series/series_name.h"
#include "engine/index/sorted_index.h"

namespace tidemark {

/// One channel's share of a batch. Each channel numbers its own stations from 0.
struct ChannelWork {
    ChannelId channel = 0;
    Batch batch;
    Results* results = nullptr;
};

/// The readings of many channels. Each channel's results are the same numbers as those of a SortedIndex that has only
/// its updates, though they may be wide where that one's are narrow. A channel that has had no readings takes next to
/// no memory. For one thread at a time.
class ChannelIndex {
public:
    virtual ~ChannelIndex() = default;

    /// No two parts are of the same channel. All have the same `readings` and `windows`, or no readings at all, and an
    /// update's readings may be in two parts: the whole fleet's and its group's. It throws as SortedIndex::apply()
    /// does.
    virtual void apply(std::span<const ChannelWork> parts) = 0;
    /// Drops the channel's readings and its stations' ids.
    virtual void clear(ChannelId channel) = 0;

    /// These are as in SortedIndex.
    virtual std::uint32_t size(ChannelId channel) const = 0;
    virtual void copyTo(ChannelId channel, SortedColumns& columns) = 0;
    virtual std::vector<double> valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks) = 0;
    virtual std::vector<std::uint32_t> countBelow(ChannelId channel, std::span<const double> limits) = 0;
    virtual void findStationMedians(bool on) = 0;
    virtual void limitReadingsAtOnce(std::size_t readings) = 0;
    virtual void finish() = 0;
    virtual Footprint footprint() const = 0;
};

} // namespace tidemark
