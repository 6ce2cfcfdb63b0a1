#include "engine/index/cuda/slide_plan.h"

#include "engine/index/cpu/sorting.h"

#include <ranges>

namespace tidemark {

template <class Key>
std::span<const EarlyDeath<Key>>
SlidePlan<Key>::plan(const IndexWork& pass, std::span<const PassPlan::Lifetime> lifetimes, PassUpdate* planned)
{
    m_dropped.clear();
    std::uint16_t replacedAt = 0;
    for (const PassPlan::Lifetime& life : lifetimes) {
        PassUpdate& update = planned[life.update];
        const WindowView* const slide = pass.slideOf(life.update);
        const auto tag = static_cast<std::uint16_t>(life.update + 1);
        replacedAt = life.firstOfStation ? 0 : replacedAt;
        update.firstOfStation = slide == nullptr && replacedAt == 0;
        if (slide != nullptr) {
            m_replacedAt[life.update] = replacedAt;
            noteDropped(*slide, update.station, tag);
        } else {
            replacedAt = tag;
        }
    }
    for (const PassPlan::Lifetime& life : lifetimes | std::views::reverse) {
        if (life.death < pass.size() && pass.slideOf(life.death) != nullptr) {
            planned[life.update].death = planned[life.death].death;
        }
    }

    // Equal readings of a station are dropped in the order they came, which is their order in the merged array.
    sortAscending(std::span(m_dropped));
    m_deaths.clear();
    for (const Key key : m_dropped) {
        const std::uint32_t update = tagOf(key) - 1;
        const Key first = withoutTag(key) | m_replacedAt[update];
        const bool isTied = !m_deaths.empty() && m_deaths.back().first == first;
        m_deaths.push_back({first, isTied ? m_deaths.back().skipped + 1 : 0, update});
    }
    return m_deaths;
}

template <class Key>
void SlidePlan<Key>::noteDropped(const WindowView& slide, StationId station, std::uint32_t tag)
{
    m_readings.resize(slide.droppedCount);
    slide.dropped().copyTo(std::span(m_readings));
    for (const NumberOf<Key> reading : m_readings) {
        m_dropped.push_back(makeKey(reading, station, tag));
    }
}

template class SlidePlan<EntryKey>;
template class SlidePlan<WideKey>;

} // namespace tidemark
