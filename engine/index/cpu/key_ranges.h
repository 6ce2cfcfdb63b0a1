#pragma once

#include "engine/index/cpu/fresh_runs.h"
#include "engine/index/cpu/workers.h"

#include <array>
#include <vector>

namespace tidemark {

/// Divides the work of merging fresh runs into ranges of keys. The ranges cost about the same, are independent, and
/// each fit in a core's cache. Bounds are whole keys, so equal values are divided by station, while identical keys fall
/// in one range.
template <class Key>
class KeyRanges {
public:
    using ValueKey = ValueKeyOf<Key>;

    static constexpr std::size_t most = 256;

    /// The cost of a fold, in the unit that Workers defines.
    static std::size_t foldCost(std::size_t held, std::size_t fresh) { return held / heldPerFresh + fresh; }

    explicit KeyRanges(Workers workers);

    /// Chooses the ranges, and writes the keys of the runs to `fresh`: by range, and within one in the order of the
    /// runs.
    void divide(std::span<const Key> held, const FreshRuns<Key>& runs, Key* fresh);

    std::size_t size() const { return m_size; }
    /// The range's keys are less than this bound, and the keys of later ranges are not.
    Key bound(std::size_t range) const { return m_bounds[range]; }
    /// Where a range starts in `fresh`. For size(), where the last range ends.
    std::size_t freshStart(std::size_t range) const { return m_freshStarts[range]; }

private:
    /// Merging this many held keys costs as much as sorting and merging a fresh one.
    static constexpr std::size_t heldPerFresh = 8;

    void chooseBounds(std::span<const Key> held, const FreshRuns<Key>& runs);
    template <class Visit>
    void forEachStretch(const FreshRuns<Key>& runs, const Visit& visit);

    Workers m_workers;
    std::size_t m_size = 0;
    std::array<Key, most> m_bounds{};
    std::array<std::uint32_t, most + 1> m_freshStarts{};
    std::vector<Key> m_samples;
    /// Each task takes a share of the fresh readings. For each share and range, this holds first the count of readings
    /// and then the place to write them.
    std::vector<std::array<std::uint32_t, most>> m_places;
};

} // namespace tidemark
