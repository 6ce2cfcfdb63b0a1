#pragma once

#include "engine/core/step.h"
#include "engine/index/cpu/workers.h"
#include "engine/pipeline/feed.h"

namespace tidemark {

/// Puts many live updates into a feed at once. One core cannot copy as fast as shared memory delivers, so a large
/// block is shared among a few.
class BlockWriter {
public:
    struct Block {
        std::span<const SourceStep> updates;
        std::uint32_t readings = 0;
    };

    struct Outcome {
        /// Those that had only missing readings are no updates.
        std::size_t updates = 0;
        std::size_t missingReadings = 0;
    };

    /// The first of these updates, and as many more as go well with it.
    static Block firstBlock(std::span<const SourceStep> updates);

    /// `room` is what the feed has reserved for the block. It is left to the caller to commit.
    Outcome write(const Block& block, std::span<float> room, Instant arrived, Feed& feed, bool withMedians);

private:
    Workers m_workers{4};
    std::vector<std::span<float>> m_places;
    std::vector<CleanReadings> m_clean;
};

} // namespace tidemark
