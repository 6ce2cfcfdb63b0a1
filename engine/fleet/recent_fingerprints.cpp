#include "engine/fleet/recent_fingerprints.h"

#include <bit>

namespace tidemark {
namespace {

constexpr std::uint32_t freeSlot = UINT32_MAX;

} // namespace

std::uint32_t& RecentFingerprints::slotOf(std::uint64_t fingerprint)
{
    const std::size_t mask = m_slots.size() - 1;
    std::size_t slot = fingerprint & mask;
    while (m_slots[slot] != freeSlot && m_ring[m_slots[slot]] != fingerprint) {
        slot = (slot + 1) & mask;
    }
    return m_slots[slot];
}

bool RecentFingerprints::contains(std::uint64_t fingerprint)
{
    if (m_added - m_indexedFrom >= m_slots.size() * 3 / 4) {
        m_slots.assign(2 * std::bit_ceil(m_ring.size()), freeSlot);
        m_indexedFrom = m_indexedTo = m_added - m_ring.size();
    }
    for (; m_indexedTo < m_added; ++m_indexedTo) {
        const auto place = static_cast<std::uint32_t>(m_indexedTo % capacity);
        slotOf(m_ring[place]) = place;
    }
    return slotOf(fingerprint) != freeSlot;
}

} // namespace tidemark
