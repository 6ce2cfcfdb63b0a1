#include "workload.h"

#include "simulator.h"

#include <algorithm>

namespace tidemark {

Workload makeUniformWorkload(const Backend& backend, std::uint32_t stations, std::uint32_t readings,
                             std::size_t updates)
{
    SimParameters parameters = SimParameters::parse("sim:uniform");
    parameters.stations = stations;
    parameters.readings = readings;
    parameters.updates = updates;

    std::size_t total = 0;
    for (const auto sizes = createUniformSim(parameters); const auto update = sizes->next();) {
        total += update->count;
    }
    Workload workload{"uniform", stations, {}, {}, backend.allocateReadings(total), {}};
    const std::span<float> memory(workload.memory.get(), total);
    workload.readings = memory;

    std::uint32_t offset = 0;
    std::vector<std::size_t> lastOfStation(stations);
    for (const auto sim = createUniformSim(parameters); const auto update = sim->next();) {
        sim->read(memory.subspan(offset, update->count));
        lastOfStation[update->station] = workload.cycle.size();
        workload.cycle.push_back({update->station, offset, update->count});
        offset += update->count;
    }
    for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
        if (lastOfStation[workload.cycle[i].station] == i) {
            workload.start.push_back(workload.cycle[i]);
        }
    }
    return workload;
}

Workload withSortedUpdates(const Workload& workload)
{
    Workload sorted = workload;
    sorted.memory = std::make_unique_for_overwrite<float[]>(workload.readings.size());
    const std::span<float> memory(sorted.memory.get(), workload.readings.size());
    std::ranges::copy(workload.readings, memory.begin());
    for (const UpdateHeader& update : sorted.cycle) {
        std::ranges::sort(memory.subspan(update.offset, update.count));
    }
    sorted.readings = memory;
    return sorted;
}

} // namespace tidemark
