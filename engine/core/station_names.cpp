#include "engine/core/station_names.h"

namespace tidemark {

StationId StationNames::admit(std::string_view name)
{
    if (const std::optional<StationId> known = find(name); known) {
        return *known;
    }
    const auto id = static_cast<StationId>(size());
    skipId();
    m_ids.emplace(at(id) = name, id);
    return id;
}

void StationNames::skipId()
{
    const auto id = static_cast<StationId>(size());
    if (std::unique_ptr<std::string[]>& block = m_blocks.at(blockOf(id)); !block) {
        block = std::make_unique<std::string[]>(id + 1);
    }
    ++m_size;
}

void StationNames::renumber(std::span<const StationId> oldIds)
{
    m_ids.clear();
    for (StationId id = 0; id < oldIds.size(); ++id) {
        at(id).swap(at(oldIds[id]));
        m_ids.emplace(at(id), id);
    }
    while (m_size > oldIds.size()) {
        std::string().swap(at(static_cast<StationId>(--m_size)));
    }
}

std::vector<std::string> StationNames::all() const
{
    std::vector<std::string> names(m_size);
    for (StationId id = 0; id < m_size; ++id) {
        names[id] = at(id);
    }
    return names;
}

std::optional<StationId> StationNames::find(std::string_view name) const
{
    const auto found = m_ids.find(name);
    return found == m_ids.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tidemark
