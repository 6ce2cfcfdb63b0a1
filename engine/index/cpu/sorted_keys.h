#pragma once

#include "engine/index/cpu/cpu_batch_pass.h"
#include "engine/index/cpu/key_array.h"
#include "engine/index/cpu/key_ranges.h"
#include "engine/index/cpu/pending_stations.h"

namespace tidemark {

/// The sorted array of all keys, as of the last fold or batch pass.
template <class Key>
class SortedKeys {
public:
    SortedKeys(const Quantiles& quantiles, const Workers& workers);

    void setQuantiles(const Quantiles& quantiles) { m_pass.setQuantiles(quantiles); }

    /// Makes room to hold `held` keys, and to merge `fresh` keys from this many stations at once.
    void reserve(std::size_t held, std::size_t fresh, std::size_t stations, Footprint& footprint);

    /// Room for them must have been reserved.
    void assign(const SortedColumns& sorted);

    /// Replaces the keys of the pending stations with their runs, which are then no longer pending.
    void fold(PendingStations& pending, const StationRuns<Key>& runs);

    /// Answers the updates by a batch pass. `changes` has their sorted runs. No station may be pending. The keys stay
    /// as they were, so that a fold can still bring them to any of these updates.
    void pass(const IndexWork& work, std::span<const Change<Key>> changes, std::size_t stations);
    /// As fold(), once the pass's stations have their new runs. It costs nothing unless a fold has come between.
    void endPass(PendingStations& pending, const StationRuns<Key>& runs);

    std::span<const Key> keys() const { return {m_keys.data(), m_size}; }
    /// The size of the array and of the spare one that its next version is written to.
    std::size_t bytes() const { return (m_keys.capacity() + m_spare.capacity()) * sizeof(Key); }

private:
    std::span<Key> freshOf(std::size_t range) const;
    void sortFresh(std::size_t range);

    Workers m_workers;
    FreshRuns<Key> m_freshRuns;
    KeyRanges<Key> m_ranges;
    PassPlan m_plan;
    CpuBatchPass<Key> m_pass;
    GrowingArray<Key> m_keys;
    GrowingArray<Key> m_spare;
    GrowingArray<Key> m_fresh;
    std::size_t m_size = 0;
    /// How many keys a pass has left in the spare array, if they are still there.
    std::optional<std::size_t> m_sizeAfterPass;
};

} // namespace tidemark
