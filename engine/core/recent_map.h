#pragma once

#include <cstddef>
#include <unordered_map>
#include <utility>

namespace tidemark {

/// A value for each hash of a name, in bounded memory. It keeps at least the `Kept` that were used last, and at most
/// twice as many.
template <class Value, std::size_t Kept = std::size_t{1} << 19>
class RecentMap {
public:
    /// A value that is new, or has been forgotten, is Value(). The reference is valid until the next call.
    Value& operator[](std::size_t hash)
    {
        if (const auto known = m_recent.find(hash); known != m_recent.end()) {
            return known->second;
        }
        auto earlier = m_earlier.extract(hash);
        if (m_recent.size() == Kept) {
            m_earlier = std::exchange(m_recent, {});
        }
        return earlier ? m_recent.insert(std::move(earlier)).position->second : m_recent[hash];
    }

private:
    /// When the first is full it replaces the second.
    std::unordered_map<std::size_t, Value> m_recent;
    std::unordered_map<std::size_t, Value> m_earlier;
};

} // namespace tidemark
