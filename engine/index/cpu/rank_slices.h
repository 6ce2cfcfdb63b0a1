#pragma once

#include "engine/index/cpu/rank_slice.h"
#include "engine/index/cpu/workers.h"
#include "engine/index/pass_limits.h"

#include <vector>

namespace tidemark {

/// One rank slice for each quantile. They share nothing, so each can have a thread.
template <class Key>
class RankSlices {
public:
    using ValueKey = ValueKeyOf<Key>;

    struct Outcome {
        /// How many updates, from the first, were answered in full. If not all were, the next call must be centre().
        std::size_t updates = 0;
        /// An estimate from Workers::duration.
        std::size_t duration = 0;
    };

    RankSlices(const Quantiles& quantiles, Workers workers);

    /// The next calls must be reserve() and centre().
    void setQuantiles(const Quantiles& quantiles);
    void reserve(std::size_t held, Footprint& footprint);

    /// Rebuilds the slices from the whole index. `foldCost` is the cost of a fold, which decides their width.
    void centre(std::span<const Key> keys, std::size_t foldCost);

    /// Answers the updates until a slice fails. There may be at most maxPassUpdates, with one change for each.
    Outcome follow(const IndexWork& work, std::span<const Change<Key>> changes);

private:
    /// Everything that one quantile's task writes. The alignment keeps tasks off each other's cache lines.
    struct alignas(64) Follower {
        RankSlice<Key> slice;
        std::size_t answered = 0;
        std::size_t cost = 0;
        std::vector<ValueKey> answers;
    };

    void followOne(std::size_t quantile, const IndexWork& work, std::span<const Change<Key>> changes);
    std::uint32_t rankOf(std::size_t quantile, std::uint32_t held) const;

    Quantiles m_quantiles;
    Workers m_workers;
    /// Any beyond the quantiles only keep their memory.
    std::vector<Follower> m_followers;
    /// The cost per update in the last call, over all slices. It decides whether the next call uses threads.
    std::size_t m_costEach = 0;
};

} // namespace tidemark
