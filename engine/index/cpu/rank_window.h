#pragma once

#include "engine/index/cpu/key_array.h"
#include "engine/index/cpu/run.h"

#include <optional>

namespace tidemark {

/// The readings around one rank. It follows updates without the index, for as long as the rank stays inside.
///
/// It has a low and a high bound. Readings strictly between them are kept, sorted. Those below the low bound and those
/// equal to either are only counted, so no number of ties at a bound makes it large.
class RankWindow {
public:
    /// Makes room for the widest window on an index of this size.
    void reserve(std::size_t held, Footprint& footprint);

    /// Starts afresh around `rank`. It widens or narrows so as to move about `worth` values between folds.
    void centre(std::span<const EntryKey> keys, std::uint32_t rank, std::size_t worth);

    /// Applies an update, and returns the reading that then has this rank. Returns nothing if the rank has left the
    /// window, nothing is held, or the window is overfull; then only centre() may come next.
    std::optional<ValueKey> follow(const Change& change, std::uint32_t rank);

    /// Its work since centre(), in values moved.
    std::size_t moved() const { return m_moved; }

private:
    /// How one run falls on the window.
    struct Cut {
        std::uint32_t below = 0;
        std::uint32_t atLow = 0;
        Run inside;
        std::uint32_t atHigh = 0;
    };

    Cut cut(Run run) const;
    bool covers(std::uint32_t rank, std::size_t size);
    void remove(Run values);
    void insert(Run values);
    void adaptReach(std::size_t held, std::size_t worth);

    ValueKey m_low = 0;
    ValueKey m_high = valueKeyOf(endKey);
    std::uint32_t m_below = 0;
    std::uint32_t m_atLow = 0;
    std::uint32_t m_atHigh = 0;
    GrowingArray<ValueKey> m_inside;
    std::size_t m_size = 0;

    /// How many readings centre() takes on each side of the rank.
    std::size_t m_reach = 0;
    std::size_t m_greatestReach = 0;
    /// Whether the window has proved too narrow, or nearly so, since centre().
    bool m_strained = false;
    std::size_t m_moved = 0;
    /// Having moved this many, a widened window gives up, so that it gets the chance to narrow.
    std::size_t m_mostMoved = 0;
};

} // namespace tidemark
