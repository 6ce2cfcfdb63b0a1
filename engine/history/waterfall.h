#pragma once

#include "engine/history/timeline.h"

namespace tidemark {

/// A station's vectors over data time, in bounded memory. Each cell keeps the extremes of the readings in it.
class Waterfall {
public:
    static constexpr std::size_t mostChannels = 256;
    static constexpr std::size_t mostBuckets = 400;

    void add(Time time, Readings readings, Instant now);

    /// Channel c has the readings from number c * stride() on. It is NaN where a vector ended before it.
    const Timeline& cells() const { return m_cells; }
    std::size_t stride() const { return m_stride; }
    /// The most readings that a vector has had.
    std::size_t longest() const { return m_longest; }

private:
    void widen(std::size_t readings);

    Timeline m_cells;
    std::size_t m_stride = 1;
    std::size_t m_longest = 0;
};

} // namespace tidemark
