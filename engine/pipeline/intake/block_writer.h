#pragma once

#include "engine/fleet/reading_pass.h"
#include "engine/pipeline/intake/feed.h"
#include "engine/pipeline/intake/feed_width.h"

#include <list>
#include <mutex>

namespace tidemark {

/// Puts many live updates into a feed at once. Several threads may each be filling a block, so that a source's
/// connections do not wait for each other's copying. Blocks are published in the order in which they were opened.
class BlockWriter {
public:
    struct Block {
        std::span<const SourceStep> updates;
        /// The room that it needs, with any gaps.
        std::uint32_t readings = 0;
        Width width = Width::Narrow;
        /// If they are streamed, each update starts at a cache line.
        Writes writes = Writes::Cached;
    };

    struct Outcome {
        /// Updates whose readings were all missing are not counted.
        std::size_t updates = 0;
        std::size_t missingReadings = 0;
        /// For each of those, how many of the block's steps come before it.
        std::vector<std::size_t> leftOut;
    };

    /// A block's place in the feed.
    class Place {
    public:
        Outcome fill(const Block& block, Instant arrived);

    private:
        friend BlockWriter;

        Feed::Claim m_claim;
        std::vector<Step> m_steps;
        bool m_isClosed = false;
    };

    struct Closer {
        BlockWriter* writer;
        void operator()(Place* place) const { writer->close(*place); }
    };
    /// What has been filled in is published once this and all earlier ones are destroyed. That waits for no other.
    using OpenPlace = std::unique_ptr<Place, Closer>;

    explicit BlockWriter(Feed& feed) : m_feed(feed) {}

    /// Returns the first update, and as many of the following ones as fit into a block of one width.
    static Block firstBlock(std::span<const SourceStep> updates, FeedWidth width);

    /// Returns null while the feed is full.
    OpenPlace open(const Block& block);
    bool hasUnpublished() const;

private:
    void close(Place& place);

    Feed& m_feed;
    /// Also guards the source's side of the feed.
    mutable std::mutex m_mutex;
    std::list<Place> m_unpublished;
    std::list<Place> m_spare;
};

} // namespace tidemark
