#pragma once

#include "engine/index/cpu/look_ups/look_ups.h"
#include "engine/index/cpu/path_choice.h"
#include "engine/index/cpu/pending_stations.h"
#include "engine/index/cpu/rank_slices.h"
#include "engine/index/cpu/sorted_keys.h"
#include "engine/index/cpu/station_runs.h"
#include "engine/index/cpu/workers.h"
#include "engine/index/sorted_array.h"

#include <vector>

namespace tidemark {

/// Answers updates from rank slices, or by a batch pass when the ranks move too fast for slices. While slices are in
/// use the sorted array lags behind. A fold brings it up to date when a slice loses its rank, when many readings are
/// pending, or when a caller reads the array.
template <class Number>
class CpuIndex final : public SortedArray {
public:
    /// The timeout is only passed on to a predictor.
    CpuIndex(const Quantiles& quantiles, Workers workers, GpuTimeout timeout = std::nullopt);

    void copyTo(SortedColumns& columns) override;
    void finish() override;
    std::vector<double> valuesAt(std::span<const std::uint32_t> ranks) override;
    std::vector<std::uint32_t> countBelow(Readings limits) override;
    Footprint footprint() const override;
    GpuTimeout gpuTimeout() const override { return m_timeout; }

private:
    using Key = KeyOf<Number>;
    using SliceOutcome = typename RankSlices<Key>::Outcome;

    /// The largest sizes that memory has been reserved for.
    struct Reserved {
        std::size_t held = 0;
        /// In one chunk.
        std::size_t readings = 0;
        std::size_t stations = 0;
    };

    TransferShares run(const IndexWork& work) override;
    void copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations) override;
    void applyChunk(const IndexWork& work);
    void useLearntQuantiles();
    void answerChunk(const IndexWork& work);
    void applySlides(const IndexWork& work);
    void sortDifferences(const IndexWork& work);
    void reserve(std::size_t held, std::size_t readings, std::size_t stations);
    void sortUpdates(const IndexWork& work, std::size_t readings);
    SliceOutcome applyBySlices(const IndexWork& work, std::span<Change<Key>> changes);
    void applyByPass(const IndexWork& work, std::span<const Change<Key>> changes);
    void commit(const IndexWork& work, std::span<const Change<Key>> changes, std::size_t update);
    void commitSlide(const IndexWork& work, const Change<Key>& change, std::size_t update);
    void show(const IndexWork& work, std::size_t update);
    void fold();
    std::size_t avoidableFoldCost() const;

    GpuTimeout m_timeout;
    Footprint m_footprint;
    Reserved m_reserved;
    Workers m_workers;
    StationRuns<Key> m_runs;
    PendingStations m_pending;
    SortedKeys<Key> m_sorted;
    RankSlices<Key> m_slices;
    LookUps<Key> m_lookUps{quantiles(), {m_sorted, m_pending, m_runs, m_footprint}};
    PathChoice m_choice;
    /// One for each update of the current chunk.
    std::vector<Change<Key>> m_changes;
    /// The results of a chunk, if they have learnt quantiles beside the user's.
    GrowingArray<Number> m_widerRows;
    /// What the changes of a chunk of slides point to.
    std::vector<ValueKeyOf<Key>> m_differences;
    std::vector<Number> m_dropped;
    /// Slides make no fold fall due, so after the first, all readings may be pending.
    bool m_hasSlid = false;
    /// How many updates the slices are given at once. If one slice fails, the others' work on later updates is wasted.
    std::size_t m_lookahead = 1;
};

} // namespace tidemark
