#pragma once

#include "engine/core/batch.h"

#include <limits>
#include <vector>

namespace tidemark {

/// Keeps a sliding window's extremes, mean and median without going through it at each update.
class WindowFigures {
public:
    /// Fills in the view's figures. It must be given every view of the window, from the first that it has seen.
    void describe(WindowView& view);

private:
    struct Totals {
        double low = std::numeric_limits<double>::infinity();
        double high = -std::numeric_limits<double>::infinity();
        /// Scaled down, so that it cannot overflow.
        double sum = 0;

        void add(const Totals& other);
        void add(Readings readings);
    };

    Totals totalsOf(const WindowView& view);
    std::uint64_t medianKeyOf(const WindowView& view);
    void addToBand(std::uint64_t key);
    void dropFromBand(std::uint64_t key);

    /// Nothing is ever subtracted, so the sum does not drift. Entry i has the totals from block i to the end of the
    /// window as it was when they were taken. Since then it has lost `m_dropped` readings, and gained `m_added`.
    std::vector<Totals> m_fromBlock;
    std::size_t m_dropped = 0;
    Totals m_added;

    /// The value keys of some consecutive ranks around the median, and the first of those ranks.
    std::vector<std::uint64_t> m_band;
    std::size_t m_firstRank = 0;
};

} // namespace tidemark
