#pragma once

#include "engine/index/cpu/key_array.h"
#include "engine/index/cpu/run.h"

#include <optional>

namespace tidemark {

/// How many values a slice moves for a cost of one, in the unit that Workers defines.
inline constexpr std::size_t movesPerCost = 128;
/// How many updates ahead a slice should prefetch.
inline constexpr std::size_t prefetchAhead = 2;

/// The readings around one rank. A slice applies updates without the sorted array for as long as the rank stays inside
/// it.
///
/// It has a low and a high bound. Readings strictly between them are kept, sorted. Readings below the low bound, or
/// equal to either bound, are only counted, so ties at a bound never make the slice large.
template <class Key>
class RankSlice {
public:
    using ValueKey = ValueKeyOf<Key>;

    /// Readings in order, divided at the slice's bounds.
    struct Cut {
        std::uint32_t below = 0;
        std::uint32_t atLow = 0;
        Run<Key> inside;
        std::uint32_t atHigh = 0;
    };

    /// Makes room for the widest slice on an index of this size.
    void reserve(std::size_t held, Footprint& footprint);

    /// Rebuilds the slice around `rank`, with a width chosen to move about `moveBudget` values between folds.
    void centre(std::span<const Key> keys, std::uint32_t rank, std::size_t moveBudget);

    /// Applies an update, and returns the reading that then has this rank. Returns nothing if the rank has left the
    /// slice, the index is empty, or the slice is overfull. After that, the next call must be centre().
    std::optional<ValueKey> follow(const Change<Key>& change, std::uint32_t rank);

    /// Starts to load what follow() is likely to read of this change. Most of its time is otherwise spent waiting for
    /// that.
    void prefetch(const Change<Key>& change) const;

    /// The work done since centre(), as a number of values moved.
    std::size_t moved() const { return m_moved; }

    // The rest is valid until follow() fails.

    ValueKey low() const { return m_low; }
    ValueKey high() const { return m_high; }
    /// Whether it has the ranks from `first` up to `end`. at() and between() take only such ranks.
    bool holds(std::uint32_t first, std::uint32_t end) const
    {
        return first >= m_below && end <= m_below + m_atLow + m_size + m_atHigh;
    }
    ValueKey at(std::uint32_t rank) const;
    Cut between(std::uint32_t first, std::uint32_t end) const;
    /// Whether countBelow() takes this value.
    bool spans(ValueKey value) const { return value >= m_low && value <= m_high; }
    std::uint32_t countBelow(ValueKey value) const;

private:
    Run<Key> likelyPlaceOfLow(Run<Key> run) const;
    const ValueKey* findLow(Run<Key> run) const;
    Cut cut(Run<Key> run) const;
    bool covers(std::uint32_t rank, std::size_t size);
    void remove(Run<Key> values);
    void insert(Run<Key> values);
    void adaptReach(std::size_t held, std::size_t moveBudget);

    ValueKey m_low = 0;
    ValueKey m_high = valueKeyOf(endKeyOf<Key>);
    std::uint32_t m_below = 0;
    std::uint32_t m_atLow = 0;
    std::uint32_t m_atHigh = 0;
    GrowingArray<ValueKey> m_inside;
    std::size_t m_size = 0;
    /// The share of all readings that were below the slice at centre(), in units of 2^-32.
    std::uint64_t m_shareBelow = 0;

    /// How many readings centre() takes on each side of the rank.
    std::size_t m_reach = 0;
    std::size_t m_greatestReach = 0;
    /// Whether the slice has proved too narrow, or nearly so, since centre().
    bool m_tooNarrow = false;
    std::size_t m_moved = 0;
    /// A widened slice fails on purpose after moving this many values, so that centre() can narrow it.
    std::size_t m_mostMoved = 0;
};

} // namespace tidemark
