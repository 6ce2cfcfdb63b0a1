#pragma once

#include "engine/index/cpu/run.h"

#include <algorithm>
#include <vector>

namespace tidemark {

/// The runs that a fold or a pass is about to merge into the sorted array. Their readings are numbered from 0, run
/// after run.
template <class Key>
class FreshRuns {
public:
    using ValueKey = ValueKeyOf<Key>;

    void reserve(std::size_t runs)
    {
        if (runs > m_runs.capacity()) {
            m_runs.reserve(runs + runs / 2);
        }
    }

    void clear() { m_runs.clear(); }

    /// Runs must be added in order of station and then tag.
    void add(Run<Key> run, StationId station, std::uint32_t tag)
    {
        m_runs.push_back({run.data(), static_cast<std::uint32_t>(readings() + run.size()), station << tagBits | tag});
    }

    std::size_t readings() const { return m_runs.empty() ? 0 : m_runs.back().end; }

    Key key(std::size_t reading) const
    {
        const std::size_t i = runOf(reading);
        return keyOf<Key>(m_runs[i].values[reading - startOf(i)], m_runs[i].label);
    }

    /// Calls visit(piece, label) for the pieces of runs that make up readings `first` up to `last`, in order.
    template <class Visit>
    void forEachPiece(std::size_t first, std::size_t last, const Visit& visit) const
    {
        for (std::size_t i = runOf(first); first < last; ++i) {
            const std::size_t end = std::min<std::size_t>(last, m_runs[i].end);
            visit(Run<Key>(m_runs[i].values + (first - startOf(i)), end - first), m_runs[i].label);
            first = end;
        }
    }

private:
    struct Numbered {
        const ValueKey* values = nullptr;
        /// One more than the number of the run's last reading.
        std::uint32_t end = 0;
        Label label = 0;
    };

    std::size_t startOf(std::size_t run) const { return run == 0 ? 0 : m_runs[run - 1].end; }

    std::size_t runOf(std::size_t reading) const
    {
        return std::ranges::upper_bound(m_runs, reading, {}, &Numbered::end) - m_runs.begin();
    }

    std::vector<Numbered> m_runs;
};

} // namespace tidemark
