#include "station_names.h"

#include "cell_text.h"
#include "input_error.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace tidemark {

void checkStationName(std::string_view name)
{
    if (name.empty()) {
        throw BadRow("the station's name is empty");
    }
    if (name.size() > maxNameBytes) {
        throw BadRow(fmt::format("the station's name has {} bytes; the limit is {}", name.size(), maxNameBytes));
    }
    // Decoding has put this in place of every byte it could not read, which could make two names into one.
    const bool ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
    if (!ascii && (name.find("\uFFFD") != std::string_view::npos || !simdjson::validate_utf8(name))) {
        throw BadRow(fmt::format("the station's name {} is not UTF-8; save the file as UTF-8", inQuotes(name)));
    }
}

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
