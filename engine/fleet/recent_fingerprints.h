#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tidemark {

/// The last million fingerprints that were added. Adding is on every live update's way and looking up is rare, so the
/// index is brought up to date only by a look-up.
class RecentFingerprints {
public:
    static constexpr std::size_t capacity = std::size_t{1} << 20;

    void add(std::uint64_t fingerprint)
    {
        if (m_ring.size() < capacity) {
            m_ring.reserve(capacity);
            m_ring.push_back(fingerprint);
        } else {
            m_ring[m_added % capacity] = fingerprint;
        }
        ++m_added;
    }

    bool contains(std::uint64_t fingerprint);
    /// Whether it still has all that were ever added.
    bool isComplete() const { return m_added <= capacity; }

private:
    /// The slot that points to this fingerprint, or else the free one where it belongs.
    std::uint32_t& slotOf(std::uint64_t fingerprint);

    std::vector<std::uint64_t> m_ring;
    std::uint64_t m_added = 0;
    /// A hash table of places in the ring. A slot whose place has been overwritten just matches nothing.
    std::vector<std::uint32_t> m_slots;
    /// The table has the fingerprints with these numbers.
    std::uint64_t m_indexedFrom = 0;
    std::uint64_t m_indexedTo = 0;
};

} // namespace tidemark
