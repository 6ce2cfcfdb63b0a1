#include "engine/index/cpu/look_ups/asked_slices.h"

#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t mostAskedSlices = 128;

} // namespace

template <class Key>
std::uint32_t AskedSlices<Key>::Asked::expectedRank(std::uint32_t heldNow) const
{
    return static_cast<std::uint32_t>(std::uint64_t{rank} * heldNow / held);
}

template <class Key>
const RankSlice<Key>* AskedSlices<Key>::Asked::use(std::uint32_t rankNow, std::uint32_t heldNow)
{
    rank = std::min(rankNow, heldNow - 1);
    held = heldNow;
    if (std::exchange(idle, 0) > 0) {
        passedOver.reset();
    }
    return &slice;
}

template <class Key>
void AskedSlices<Key>::follow(const Change<Key>& change, std::uint32_t held, std::size_t mostIdle)
{
    m_centred = false;
    const std::size_t questions = std::exchange(m_asked, false) ? 1 : 0;
    for (std::size_t i = m_used; i-- > 0;) {
        Asked& asked = m_all[i];
        asked.lost = asked.lost || !asked.slice.follow(change, asked.expectedRank(held));
        if (asked.passedOver) {
            *asked.passedOver += questions;
        }
        if (++asked.idle > mostIdle || asked.passedOver.value_or(0) > mostIdle / 16 + 2) {
            std::swap(asked, m_all[--m_used]);
        }
    }
}

template <class Key>
void AskedSlices<Key>::prefetch(const Change<Key>& change) const
{
    for (std::size_t i = 0; i < m_used; ++i) {
        m_all[i].slice.prefetch(change);
    }
}

template <class Key>
auto AskedSlices<Key>::holder(std::uint32_t rank) -> Asked*
{
    m_asked = true;
    for (Asked& asked : inUse()) {
        if (!asked.lost && asked.slice.holds(rank, rank + 1)) {
            return &asked;
        }
    }
    return nullptr;
}

template <class Key>
const RankSlice<Key>* AskedSlices<Key>::withRank(std::uint32_t rank, std::uint32_t held)
{
    Asked* const asked = holder(rank);
    return asked != nullptr ? asked->use(rank, held) : nullptr;
}

template <class Key>
std::optional<ValueKeyOf<Key>> AskedSlices<Key>::at(std::uint32_t rank, std::uint32_t held)
{
    Asked* const asked = holder(rank);
    if (asked == nullptr) {
        return std::nullopt;
    }
    asked->level.note(rank, held);
    return asked->use(rank, held)->at(rank);
}

template <class Key>
bool AskedSlices<Key>::teach(LearntQuantiles& quantiles)
{
    bool anyNew = false;
    for (std::size_t i = m_used; i-- > 0;) {
        if (const std::optional<std::uint32_t> level = m_all[i].level.take(); level && quantiles.add(*level)) {
            std::swap(m_all[i], m_all[--m_used]);
            anyNew = true;
        }
    }
    return anyNew;
}

template <class Key>
const RankSlice<Key>* AskedSlices<Key>::withValue(ValueKeyOf<Key> value, std::uint32_t held)
{
    m_asked = true;
    for (Asked& asked : inUse()) {
        if (!asked.lost && asked.slice.spans(value)) {
            return asked.use(asked.slice.countBelow(value), held);
        }
    }
    return nullptr;
}

template <class Key>
void AskedSlices<Key>::centre(std::span<const Key> keys, std::uint32_t rank, std::size_t foldCost, Footprint& footprint)
{
    const auto held = static_cast<std::uint32_t>(keys.size());
    const auto centreOne = [&](Asked& asked) {
        asked.slice.reserve(held, footprint);
        asked.slice.centre(keys, asked.expectedRank(held), foldCost * movesPerCost / m_used);
        asked.lost = false;
    };
    if (!std::exchange(m_centred, true)) {
        std::ranges::for_each(inUse(), centreOne);
    }
    if (Asked* const added = withRank(rank, held) == nullptr ? spare() : nullptr) {
        added->level = {};
        added->use(rank, held);
        added->passedOver = 0;
        centreOne(*added);
    }
}

/// Null if all slices have answered at this update.
template <class Key>
auto AskedSlices<Key>::spare() -> Asked*
{
    if (m_used < mostAskedSlices) {
        m_all.resize(std::max(m_all.size(), m_used + 1));
        return &m_all[m_used++];
    }
    Asked& idlest = *std::ranges::max_element(m_all, {}, &Asked::idle);
    return idlest.idle > 0 ? &idlest : nullptr;
}

template class AskedSlices<EntryKey>;
template class AskedSlices<WideKey>;

} // namespace tidemark
