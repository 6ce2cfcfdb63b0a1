#include "engine/index/pass_plan.h"

#include <algorithm>
#include <limits>

namespace tidemark {

std::size_t PassPlan::lengthOfPass(std::span<const UpdateHeader> updates, std::uint32_t mostReadings)
{
    const std::size_t most = std::min<std::size_t>(updates.size(), maxPassUpdates);
    std::uint32_t start = std::numeric_limits<std::uint32_t>::max();
    for (std::size_t i = 0; i < most; ++i) {
        if (updates[i].count > 0) {
            start = std::min(start, updates[i].offset);
            if (updates[i].offset - start > mostReadings - updates[i].count) {
                return i;
            }
        }
    }
    return most;
}

std::span<const PassPlan::Lifetime> PassPlan::plan(std::span<const UpdateHeader> updates)
{
    const auto count = static_cast<std::uint32_t>(updates.size());
    m_order.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        m_order[i] = updates[i].station << tagBits | i;
    }
    m_sort(m_order.data(), count, hwy::SortAscending());

    m_lifetimes.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        const StationId station = stationOf(m_order[i]);
        const bool replaced = i + 1 < count && stationOf(m_order[i + 1]) == station;
        m_lifetimes[i] = {static_cast<std::uint16_t>(tagOf(m_order[i])),
                          static_cast<std::uint16_t>(replaced ? tagOf(m_order[i + 1]) : count),
                          i == 0 || stationOf(m_order[i - 1]) != station};
    }
    return m_lifetimes;
}

} // namespace tidemark
