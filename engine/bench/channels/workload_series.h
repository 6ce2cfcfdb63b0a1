#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// What the station numbers of a workload's updates stand for.
enum class Numbering { Stations, Series };

/// One variable of one station, in a workload that is spread over variables and groups.
struct WorkloadSeries {
    static constexpr std::uint32_t variables = 8;
    static constexpr std::uint32_t groups = 32;

    StationId station = 0;
    std::uint32_t variable = 0;

    static WorkloadSeries ofNumber(StationId number) { return {number / variables, number % variables}; }
    StationId number() const { return station * variables + variable; }
    std::uint32_t group() const { return station % groups; }
};

/// The same readings, numbered by series. A station's updates go to the variables in turn.
Workload bySeries(const Workload& workload);

} // namespace tidemark
