#include "engine/core/station_names.h"

#include "engine/core/input_error.h"

#include <fmt/format.h>

namespace tidemark {

std::optional<StationId> StationNames::idOf(std::string_view name)
{
    if (const std::optional<StationId> known = find(name); known || size() == maxStations) {
        return known;
    }
    const auto id = static_cast<StationId>(size());
    m_ids.emplace(m_names.emplace_back(name), id);
    return id;
}

StationId StationNames::admit(std::string_view name)
{
    if (const std::optional<StationId> id = idOf(name)) {
        return *id;
    }
    throw BadRow(fmt::format("station {} is past the limit of {} stations", name, maxStations));
}

std::optional<StationId> StationNames::find(std::string_view name) const
{
    const auto found = m_ids.find(name);
    return found == m_ids.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tidemark
