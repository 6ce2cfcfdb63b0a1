#pragma once

#include "engine/fleet/reading_summary.h"
#include "engine/index/cpu/workers.h"
#include "engine/pipeline/feed.h"
#include "engine/pipeline/feed_width.h"

namespace tidemark {

/// Puts many live updates into a feed at once. One core cannot copy as fast as shared memory delivers, so a large
/// block is shared among a few.
class BlockWriter {
public:
    struct Block {
        std::span<const SourceStep> updates;
        std::uint32_t readings = 0;
        Width width = Width::Narrow;
    };

    struct Outcome {
        /// Updates whose readings were all missing are not counted.
        std::size_t updates = 0;
        std::size_t missingReadings = 0;
    };

    /// Returns the first update, and as many of the following ones as fit into a block of one width.
    static Block firstBlock(std::span<const SourceStep> updates, FeedWidth width);

    /// `room` is what the feed has reserved for the block. The caller commits the feed afterwards.
    Outcome write(const Block& block, ReadingRoom room, Instant arrived, Feed& feed, bool withMedians);

private:
    Workers m_workers{4};
    std::vector<ReadingRoom> m_places;
    std::vector<CleanReadings> m_clean;
};

} // namespace tidemark
