#include "engine/bench/channels/workload_series.h"

namespace tidemark {

Workload bySeries(const Workload& workload)
{
    Workload series = workload;
    series.stations *= WorkloadSeries::variables;
    std::vector<std::uint32_t> turns(workload.stations);
    for (UpdateHeader& update : series.cycle) {
        const std::uint32_t variable = (update.station + turns[update.station]++) % WorkloadSeries::variables;
        update.station = WorkloadSeries{update.station, variable}.number();
    }
    series.start = lastOfEachStation(series.cycle, series.stations);
    return series;
}

} // namespace tidemark
