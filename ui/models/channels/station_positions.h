#pragma once

#include "ui/models/channels/station_groups.h"
#include "ui/models/station_rows.h"

namespace tidemark {

/// Where the stations are at the snapshot's time: those on the map, and all that the sources or the roster have placed,
/// whatever their variables. The roster may be null.
StationPositions positionsOf(const Snapshot& snapshot, const StationRows& rows, const Roster* roster);

} // namespace tidemark
