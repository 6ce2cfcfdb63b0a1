#pragma once

#include "engine/index/sorted_array.h"

#include <vector>

namespace tidemark {

/// Turns updates that are views of sliding windows into work that a backend can read in one piece.
class WindowPacker {
public:
    /// Returns IndexWork::slides. Every batch must come through here once one has had windows. An update slides only if
    /// its station's last was the very view that it follows, so nothing that was dropped, expired or replaced between
    /// the two can spoil the index.
    std::span<const WindowView* const> findSlides(const Batch& batch, std::size_t stations);

    /// Copies the readings of as many of the updates as suit one pass, but at least one, at this width. The work that
    /// it returns is valid until the next call.
    IndexWork pack(const IndexWork& work, bool onlyAdded, Width width);

private:
    /// For each station, the number of the view that it holds, or 0.
    std::vector<std::uint64_t> m_viewNumbers;
    std::vector<const WindowView*> m_slides;
    std::vector<UpdateHeader> m_updates;
    ReadingBuffer m_readings;
};

} // namespace tidemark
