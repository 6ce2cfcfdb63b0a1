#include "engine/core/station_names.h"

namespace tidemark {

StationId StationNames::admit(std::string_view name)
{
    if (const std::optional<StationId> known = find(name); known) {
        return *known;
    }
    const auto id = static_cast<StationId>(size());
    m_ids.emplace(m_names.emplace_back(name), id);
    return id;
}

void StationNames::renumber(std::span<const StationId> oldIds)
{
    m_ids.clear();
    for (StationId id = 0; id < oldIds.size(); ++id) {
        m_names[id].swap(m_names[oldIds[id]]);
        m_ids.emplace(m_names[id], id);
    }
    m_names.resize(oldIds.size());
}

std::optional<StationId> StationNames::find(std::string_view name) const
{
    const auto found = m_ids.find(name);
    return found == m_ids.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tidemark
