#pragma once

#include "engine/analysis/alerts/alert_dispatcher.h"
#include "engine/analysis/checks/fleet_ranks.h"
#include "engine/analysis/checks/live_clocks.h"
#include "engine/analysis/checks/neighbours/neighbour_finding.h"
#include "engine/analysis/checks/silence_check.h"
#include "engine/analysis/forecast/stations/observation.h"
#include "engine/fleet/late_arrival.h"

namespace tidemark {

/// What the passes of the Analysis make of one batch. Reuse it, and it stops allocating.
struct Examination {
    /// An alert of the checks, with what AlertDispatcher::raise() needs.
    struct Raised {
        std::size_t step = 0;
        Alert alert;
        AlertDispatcher::TimeBase base = AlertDispatcher::TimeBase::Data;
        Time now;
        Duration period{};
    };

    // From begin().
    bool live = false;
    /// As they stood when the index answered.
    LiveClocks clocks;
    std::span<const LateArrival> late;
    /// Updates of other sources from then on are still waiting, so no silence is certain beyond it.
    Instant othersWaitSince;
    /// In the whole fleet's channel, each step's group or null. It may be empty if no station has one.
    std::span<const StepPlace> places;
    /// The source's one variable is a compass direction. Its channel has no name to show that.
    bool sourceReadsDirection = false;

    /// From findStationMedians(): one for each step if any pass needs them, and NaN for a step without readings.
    std::vector<double> stationMedians;

    /// From compareWithNeighbours(): one for each step, unless no station has a position or that check is off.
    std::vector<NeighbourFinding> neighbourFindings;

    /// From rank(): one for each step, if the checks are on.
    std::vector<Standing> standings;

    // From check().
    /// One for each step, of which only those of updates with readings are set.
    std::vector<CheckedUpdate> checked;
    /// Each alert with the number of its step.
    std::vector<std::pair<std::size_t, Alert>> alertsOnReadings;
    /// A row of the flags' columns for each step, if they are shown.
    std::vector<double> verdicts;

    /// From watchSilences(): the silences and those alerts, in order.
    std::vector<Raised> raised;

    /// From observeStations(): one for each step, unless the stations' forecast is off or has given up.
    std::vector<Observation> observations;

    // From conclude(). The findings point into the two members that follow them.
    Findings findings;
    std::vector<double> values;
    std::vector<std::pair<std::size_t, Alert>> alerts;
    std::vector<Alert> warmUpAlerts;
};

} // namespace tidemark
