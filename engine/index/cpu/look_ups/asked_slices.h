#pragma once

#include "engine/index/cpu/look_ups/learnt_quantiles.h"
#include "engine/index/cpu/rank_slice.h"

#include <vector>

namespace tidemark {

/// Rank slices around the ranks that a reader has been asking for. Each expects its rank to stay the same share of the
/// readings held.
template <class Key>
class AskedSlices {
public:
    bool empty() const { return m_used == 0; }

    /// Gives up the slices that have answered nothing for `mostIdle` updates, and much sooner those that have answered
    /// only once while the reader went on asking.
    void follow(const Change<Key>& change, std::uint32_t held, std::size_t mostIdle);
    void prefetch(const Change<Key>& change) const;

    /// These two return null if no slice can answer.
    const RankSlice<Key>* withRank(std::uint32_t rank, std::uint32_t held);
    const RankSlice<Key>* withValue(ValueKeyOf<Key> value, std::uint32_t held);

    /// The reading at this rank, if a slice has it.
    std::optional<ValueKeyOf<Key>> at(std::uint32_t rank, std::uint32_t held);
    /// Passes on each quantile that at() has kept being asked for. Returns whether any was new.
    bool teach(LearntQuantiles& quantiles);

    /// Rebuilds the slices from the whole index, once for each update, and adds one if none has this rank.
    void centre(std::span<const Key> keys, std::uint32_t rank, std::size_t foldCost, Footprint& footprint);

private:
    struct Asked {
        RankSlice<Key> slice;
        /// The last rank asked for, and how many readings were held then.
        std::uint32_t rank = 0;
        std::uint32_t held = 1;
        std::size_t idle = 0;
        /// How often the reader has asked elsewhere, as long as this has answered only at its first update.
        std::optional<std::size_t> passedOver;
        bool lost = false;
        LevelGuess level;

        std::uint32_t expectedRank(std::uint32_t heldNow) const;
        const RankSlice<Key>* use(std::uint32_t rankNow, std::uint32_t heldNow);
    };

    std::span<Asked> inUse() { return std::span(m_all).first(m_used); }
    Asked* holder(std::uint32_t rank);
    Asked* spare();

    /// Those past `m_used` only keep their memory.
    std::vector<Asked> m_all;
    std::size_t m_used = 0;
    // Since the last update.
    bool m_asked = false;
    bool m_centred = false;
};

} // namespace tidemark
