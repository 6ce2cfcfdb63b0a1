#pragma once

#include "engine/analysis/analysis.h"
#include "engine/pipeline/channels/merged_batch.h"
#include "engine/pipeline/index_stage.h"
#include "engine/pipeline/intake/source_runner.h"

#include <array>
#include <atomic>

namespace tidemark {

/// A batch on its way through the stages, with what each has made of it. Its readings stay in the source's feed until
/// the last stage is done. It is then used for another batch, so a steady stream allocates nothing.
struct BatchInFlight {
    SourceRunner* source = nullptr;
    std::span<const Step> arrived;
    /// How many steps the feed had carried before those.
    std::uint64_t stepsBefore = 0;
    /// How many steps were waiting in the feed.
    std::size_t queued = 0;
    /// See Intake::oldestWaitingBeside().
    Instant othersWaitSince;
    /// About how much it adds to the recording, if one runs.
    std::uint64_t recordedBytes = 0;

    RoutedBatch routed;
    /// Unused for a plain batch.
    MergedBatch merged;

    /// The only part of a plain batch. All parts' answers have the same instants.
    ChannelPart& firstPart() const { return *routed.parts.front(); }
    /// For the outputs.
    AppliedBatch applied() const
    {
        return routed.isPlain ? firstPart().applied(source->id()) : merged.applied(routed, source->id());
    }
};

/// The batches in flight, by their numbers. They are added and removed in order, by one thread at a time.
class BatchesInFlight {
public:
    BatchInFlight& operator[](std::uint64_t number) { return *m_ring[number % m_ring.size()]; }

    /// A few large batches keep every stage busy. There may be many small ones, so that the index need not wait while a
    /// later stage is briefly held up. If those stages are slow for good, more would only delay a stop or a snapshot.
    bool isFull() const;
    /// Any thread may ask.
    std::uint64_t recordedBytes() const { return m_recordedBytes; }
    BatchInFlight& add();
    /// Call it once the batch that was added last is complete.
    void countNewest();
    void removeOldest(Instant now);

private:
    static constexpr std::size_t mostLargeBatches = 14;

    std::array<std::unique_ptr<BatchInFlight>, 256> m_ring;
    /// It grows with each batch that gets through the later stages quickly, and is halved by each that does not.
    std::size_t m_mostSmallBatches = mostLargeBatches;
    std::uint64_t m_added = 0;
    std::uint64_t m_removed = 0;
    std::size_t m_steps = 0;
    std::atomic<std::uint64_t> m_recordedBytes = 0;
    std::vector<std::unique_ptr<BatchInFlight>> m_spare;
};

} // namespace tidemark
