#pragma once

#include "engine/analysis/checks/live_clocks.h"
#include "engine/core/time_budget.h"
#include "engine/pipeline/intake/source_runner.h"

#include <memory>
#include <span>
#include <vector>

namespace tidemark {

/// The first stage: the engine's sources, in the order they were added, and whose turn it is.
class Intake {
public:
    /// With `briefBatches`, one batch from each source takes about half a frame in all, since snapshots are taken only
    /// between batches.
    Intake(bool briefBatches, const Clock& clock) : m_briefBatches(briefBatches), m_clock(clock) {}

    std::span<const std::unique_ptr<SourceRunner>> sources() const { return m_sources; }
    /// Returns null if there is none with that id.
    SourceRunner* find(SourceId id) const;
    /// Replaces the source that has the same id, if there is one.
    void put(std::unique_ptr<SourceRunner> source);
    void remove(SourceId id);

    /// Call it when a fleet's ids have changed.
    void forgetFleetIds() const;

    /// Returns the next source in turn that has steps waiting, or null if none has.
    SourceRunner* nextReady() const;
    /// The turn goes to the source after this one.
    void passTurn(const SourceRunner& served);
    /// Returns the source's oldest waiting steps, at most `limit` of them.
    std::span<const Step> waiting(SourceRunner& source, std::size_t limit) const;
    /// Counts so many of the taken steps as applied updates, and gives their room in the feed back to the source.
    void release(SourceRunner& source, std::span<const Step> taken, std::size_t updates, Instant started);

    /// All sources have ended, or one has failed.
    bool done() const;
    bool allEnded() const;
    bool anyLive() const;
    bool anyDeaf() const;
    /// Each live source's waits for room since the last call. The result is valid until the next.
    std::span<const SourceWait> takeWaits();
    /// When the oldest update arrived that waits in another live source's feed; Instant::max() if none does.
    Instant oldestWaitingBeside(const SourceRunner& served) const;
    /// Whether a live source is paused or has updates waiting. Its stations may then seem silent though they are not.
    bool anyHeldUp() const;
    std::vector<SourceStatus> statuses() const;

    // These include the sources that have been removed.
    std::uint64_t applied() const { return m_applied; }
    std::uint64_t received() const;
    Losses losses() const;

private:
    void keepCountsOf(const SourceRunner& source);

    const bool m_briefBatches;
    const Clock& m_clock;
    TimeBudget m_batchTime;

    std::vector<std::unique_ptr<SourceRunner>> m_sources;
    std::size_t m_turn = 0;
    std::uint64_t m_applied = 0;
    std::uint64_t m_receivedByRemoved = 0;
    Losses m_lossesOfRemoved;
    std::vector<SourceWait> m_waits;
};

} // namespace tidemark
