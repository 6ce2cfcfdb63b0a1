#pragma once

#include "engine/index/cpu/run.h"

#include <vector>

namespace tidemark {

template <class ValueKey>
std::uint32_t countBelowIn(std::span<const ValueKey> run, ValueKey value)
{
    return static_cast<std::uint32_t>(firstNotBelow(run.data(), run.data() + run.size(), value) - run.data());
}

/// Copies of the runs that have come and gone since the sorted array was last up to date.
template <class Key>
class ChangeLog {
public:
    using ValueKey = ValueKeyOf<Key>;

    /// Whether it has all those changes. Otherwise it is empty.
    bool isKept() const { return m_kept; }
    std::size_t changes() const { return m_lengths.size(); }
    std::size_t readings() const { return m_values.size(); }

    void clear(bool kept)
    {
        m_values.clear();
        m_lengths.clear();
        m_kept = kept;
    }

    void add(const Change<Key>& change)
    {
        m_values.insert(m_values.end(), change.old.begin(), change.old.end());
        m_values.insert(m_values.end(), change.fresh.begin(), change.fresh.end());
        m_lengths.push_back({change.old.size(), change.fresh.size()});
    }

    /// How many more readings are below the value than in the sorted array, modulo 2^32.
    std::uint32_t gainBelow(ValueKey value) const
    {
        std::uint32_t gain = 0;
        const ValueKey* next = m_values.data();
        for (const auto [old, fresh] : m_lengths) {
            gain += countBelowIn(Run<Key>(next + old, fresh), value) - countBelowIn(Run<Key>(next, old), value);
            next += old + fresh;
        }
        return gain;
    }

private:
    struct Lengths {
        std::size_t old = 0;
        std::size_t fresh = 0;
    };

    std::vector<ValueKey> m_values;
    std::vector<Lengths> m_lengths;
    bool m_kept = false;
};

} // namespace tidemark
