#include "ui/models/channels/station_positions.h"

#include "engine/sources/station_locations.h"

namespace tidemark {

StationPositions positionsOf(const Snapshot& snapshot, const StationRows& rows, const Roster* roster)
{
    StationPositions positions;
    const auto note = [&](std::string_view station, Time time, Location location) {
        const auto [place, isFirst] = positions.try_emplace(std::string(station), location);
        place->second = time <= snapshot.totals.clock ? location : place->second;
    };
    for (const SourceStatus& source : snapshot.sources) {
        if (source.locations) {
            source.locations->forEach(note);
        }
    }
    for (const StationRows::Site& site : rows.sites) {
        positions[(*rows.names)[site.station].toStdString()] = site.location;
    }
    if (roster != nullptr) {
        for (const auto& [station, entry] : roster->stations) {
            if (entry.location) {
                positions.try_emplace(station, *entry.location);
            }
        }
    }
    return positions;
}

} // namespace tidemark
