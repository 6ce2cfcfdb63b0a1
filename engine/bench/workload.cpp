#include "engine/bench/workload.h"

#include "engine/sources/sim/simulator.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cfloat>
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

std::vector<UpdateHeader> lastOfEachStation(std::span<const UpdateHeader> cycle, std::size_t stations)
{
    std::vector<std::size_t> last(stations);
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        last[cycle[i].station] = i;
    }
    std::vector<UpdateHeader> updates;
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        if (last[cycle[i].station] == i) {
            updates.push_back(cycle[i]);
        }
    }
    return updates;
}

template <class Number>
Workload makeWorkload(const Backend& backend, std::string name, std::vector<UpdateHeader> cycle,
                      const FillUpdate<std::type_identity_t<Number>>& fill)
{
    Workload workload{std::move(name), 0, std::move(cycle), {}, {}, {}};
    std::uint32_t total = 0;
    for (UpdateHeader& update : workload.cycle) {
        update.offset = std::exchange(total, total + update.count);
        workload.stations = std::max(workload.stations, update.station + 1);
    }
    workload.memory = backend.allocateReadings(std::max(total, 1U) * sizeof(Number) / sizeof(float));
    const std::span<Number> memory(reinterpret_cast<Number*>(workload.memory.get()), total);
    workload.readings = memory;

    for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
        fill(i, memory.subspan(workload.cycle[i].offset, workload.cycle[i].count));
    }
    workload.start = lastOfEachStation(workload.cycle, workload.stations);
    return workload;
}

template Workload makeWorkload<float>(const Backend&, std::string, std::vector<UpdateHeader>, const FillUpdate<float>&);
template Workload makeWorkload<double>(const Backend&, std::string, std::vector<UpdateHeader>,
                                       const FillUpdate<double>&);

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

Workload withSortedFloats(const Workload& workload)
{
    Workload sorted = workload;
    sorted.memory = std::make_unique_for_overwrite<float[]>(workload.readings.size());
    const std::span<float> memory(sorted.memory.get(), workload.readings.size());
    workload.readings.copyTo(memory);
    for (float& reading : memory) { // Rounding can give an infinity or -0, and an index holds neither.
        reading = std::clamp(reading, -FLT_MAX, FLT_MAX) + 0.0F;
    }
    const hwy::Sorter sort;
    for (const UpdateHeader& update : sorted.cycle) {
        sort(memory.data() + update.offset, update.count, hwy::SortAscending());
    }
    sorted.readings = memory;
    return sorted;
}

Workload withEveryDigit(const Backend& backend, const Workload& narrow)
{
    constexpr int addedBits = DBL_MANT_DIG - FLT_MANT_DIG;
    SimRandom random(1);
    const auto lengthened = [&](float reading) {
        const auto bits = std::bit_cast<std::uint64_t>(double{reading});
        const std::uint64_t noise = narrow.trueTies ? SimRandom(bits).bits() : random.bits();
        return std::bit_cast<double>(bits | noise >> (64 - addedBits));
    };
    Workload wide =
        makeWorkload<double>(backend, narrow.name, narrow.cycle, [&](std::size_t i, std::span<double> into) {
            std::ranges::transform(narrow.batch({}).readingsOf(narrow.cycle[i]).as<float>(), into.begin(), lengthened);
        });
    wide.stations = narrow.stations;
    return wide;
}

} // namespace tidemark
