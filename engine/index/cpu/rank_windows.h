#pragma once

#include "engine/index/cpu/rank_window.h"
#include "engine/index/cpu/workers.h"
#include "engine/index/pass_limits.h"

#include <array>
#include <vector>

namespace tidemark {

/// One rank window for each quantile. They share nothing, so each can have a thread.
class RankWindows {
public:
    struct Followed {
        /// How many updates, from the first, have all their answers. If not all do, only centre() may come next.
        std::size_t updates = 0;
        /// As Workers::duration.
        std::size_t duration = 0;
    };

    RankWindows(const Quantiles& quantiles, Workers workers);

    void reserve(std::size_t held, Footprint& footprint);

    /// Starts afresh from the whole index, which a fold of this cost would bring up to date.
    void centre(std::span<const EntryKey> keys, std::size_t foldCost);

    /// Answers at most maxPassUpdates updates, which make these changes, until a window fails.
    Followed follow(const IndexWork& work, std::span<const Change> changes);

private:
    /// All that the task for one quantile writes, on cache lines of its own.
    struct alignas(64) Follower {
        RankWindow window;
        std::size_t answered = 0;
        std::size_t cost = 0;
        std::array<ValueKey, maxPassUpdates> answers{};
    };

    void followOne(std::size_t quantile, const IndexWork& work, std::span<const Change> changes);
    std::uint32_t rankOf(std::size_t quantile, std::uint32_t held) const;

    Quantiles m_quantiles;
    Workers m_workers;
    std::vector<Follower> m_followers;
    /// What an update cost all windows last time, which decides whether the next are worth threads.
    std::size_t m_costEach = 0;
};

} // namespace tidemark
