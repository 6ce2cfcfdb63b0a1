#include "engine/bench/workload.h"

#include "engine/sources/sim/simulator.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tidemark {

std::uint32_t Workload::heldAtStart() const
{
    return std::transform_reduce(start.begin(), start.end(), 0U, std::plus(), std::mem_fn(&UpdateHeader::count));
}

std::uint32_t Workload::mostHeld() const
{
    std::vector<std::uint32_t> counts(stations);
    std::uint32_t held = 0;
    std::uint32_t most = 0;
    for (const std::vector<UpdateHeader>* const updates : {&start, &cycle}) {
        for (const UpdateHeader& update : *updates) {
            held += update.count - std::exchange(counts[update.station], update.count);
            most = std::max(most, held);
        }
    }
    return most;
}

double Workload::readingsPerUpdate() const
{
    return static_cast<double>(readings.size()) / static_cast<double>(cycle.size());
}

Workload makeWorkload(const Backend& backend, std::string name, std::vector<UpdateHeader> cycle,
                      const std::function<void(std::size_t, std::span<float>)>& fill)
{
    Workload workload{std::move(name), 0, std::move(cycle), {}, {}, {}};
    std::uint32_t total = 0;
    for (UpdateHeader& update : workload.cycle) {
        update.offset = std::exchange(total, total + update.count);
        workload.stations = std::max(workload.stations, update.station + 1);
    }
    workload.memory = backend.allocateReadings(std::max(total, 1U));
    const std::span<float> memory(workload.memory.get(), total);
    workload.readings = memory;

    std::vector<std::size_t> lastOfStation(workload.stations);
    for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
        const UpdateHeader& update = workload.cycle[i];
        fill(i, memory.subspan(update.offset, update.count));
        lastOfStation[update.station] = i;
    }
    for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
        if (lastOfStation[workload.cycle[i].station] == i) {
            workload.start.push_back(workload.cycle[i]);
        }
    }
    return workload;
}

Workload makeUniformWorkload(const Backend& backend, std::uint32_t stations, std::uint32_t readings,
                             std::size_t updates)
{
    SimParameters parameters = SimParameters::parse("sim:uniform");
    parameters.stations = stations;
    parameters.readings = readings;
    parameters.updates = updates;

    std::vector<UpdateHeader> cycle;
    for (const auto sizes = createUniformSim(parameters); const auto update = sizes->next();) {
        cycle.push_back({update->station, 0, update->count});
    }
    const auto sim = createUniformSim(parameters);
    Workload workload = makeWorkload(backend, "uniform", std::move(cycle), [&](std::size_t, std::span<float> into) {
        sim->next();
        sim->read(into);
    });
    workload.stations = stations;
    return workload;
}

Workload withSortedUpdates(const Workload& workload)
{
    Workload sorted = workload;
    sorted.memory = std::make_unique_for_overwrite<float[]>(workload.readings.size());
    const std::span<float> memory(sorted.memory.get(), workload.readings.size());
    std::ranges::copy(workload.readings, memory.begin());
    const hwy::Sorter sort;
    for (const UpdateHeader& update : sorted.cycle) {
        sort(memory.data() + update.offset, update.count, hwy::SortAscending());
    }
    sorted.readings = memory;
    return sorted;
}

} // namespace tidemark
