#pragma once

#include "engine/index/cpu/key_array.h"
#include "engine/index/cpu/run.h"

#include <utility>
#include <vector>

namespace tidemark {

/// Each station's current run. Runs are appended to one log, so a replaced run stays readable until makeRoom().
template <class Key>
class StationRuns {
public:
    using ValueKey = ValueKeyOf<Key>;

    /// Makes room to append `runs` runs with `readings` readings in total, beside the `held` readings of the current
    /// runs. It may move the current runs, and it invalidates all others.
    void makeRoom(std::size_t stations, std::size_t held, std::size_t runs, std::size_t readings, Footprint& footprint);

    /// Returns the memory for a new run, which the caller fills in.
    std::span<ValueKey> append(StationId station, std::uint32_t count);

    /// Makes an appended run the station's current one, and returns the previous one.
    Run<Key> exchange(StationId station, Run<Key> run) { return std::exchange(m_current[station], run); }

    Run<Key> operator[](StationId station) const { return m_current[station]; }
    std::size_t bytes() const { return m_log.capacity() * sizeof(ValueKey); }

private:
    /// In the log, each non-empty run is preceded by its station and its count.
    static constexpr std::size_t headerSize = 2;

    void compactInto(ValueKey* out);

    std::vector<Run<Key>> m_current;
    GrowingArray<ValueKey> m_log;
    std::size_t m_used = 0;
};

} // namespace tidemark
