#include "engine/bench/named_workloads.h"

#include "engine/sources/sim/simulator.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

using Values = WorkloadShape::Values;

constexpr std::array<WorkloadShape, 10> shapes = {{
    {"uniform", "the standard workload: 0 to 1,023 readings an update, uniform in 0 to 100", 1024, 0, 1023,
     Values::Uniform, 64, true},
    {"small", "5 to 10 readings an update", 500, 5, 10, Values::Uniform, 128, true},
    {"clustered", "each station's readings lie close around a value of its own", 1024, 0, 1023, Values::Clustered},
    {"drifting", "each update's readings lie above all others", 1024, 0, 1023, Values::Drifting},
    {"all-equal", "every reading is the same", 1024, 0, 1023, Values::Equal},
    {"longest", "every update is as long as the standard workload's longest", 1024, 1023, 1023, Values::Uniform, 32},
    {"long", "0 to 8,191 readings an update", 1024, 0, 8191, Values::Uniform, 16},
    {"huge", "every update has 1,048,576 readings, which is the limit", 4, maxUpdateReadings, maxUpdateReadings,
     Values::Uniform, 8},
    {"large", "the standard workload with 200 times the stations", 204'800, 0, 1023, Values::Uniform, 2, false, true},
    {"long-large", "0 to 8,191 readings an update, with as many held as in large", 25'600, 0, 8191, Values::Uniform, 2,
     false, true},
}};

double drawReading(const WorkloadShape& shape, std::size_t update, double centre, SimRandom& random)
{
    switch (shape.values) {
    case Values::Clustered:
        return centre + 0.05 * random.noise();
    case Values::Drifting:
        return (static_cast<double>(update) + random.between(0, 1)) * 100 / shape.stations;
    case Values::Equal:
        return 50;
    case Values::Uniform:
        break;
    }
    return random.between(0, 100);
}

} // namespace

std::span<const WorkloadShape> namedWorkloads()
{
    return shapes;
}

Workload makeWorkload(const Backend& backend, const WorkloadShape& shape)
{
    const std::size_t updates = std::size_t{shape.stations} * shape.rounds;
    Workload workload;
    if (shape.values == Values::Uniform && shape.shortest == 0) {
        workload = makeUniformWorkload(backend, shape.stations, shape.longest + 1, updates);
    } else {
        SimRandom random(1);
        std::vector<UpdateHeader> cycle(updates);
        for (std::size_t i = 0; i < updates; ++i) {
            cycle[i] = {static_cast<StationId>(i % shape.stations), 0,
                        shape.shortest + random.below(shape.longest - shape.shortest + 1)};
        }
        workload = makeWorkload(backend, {}, std::move(cycle), [&](std::size_t update, std::span<float> readings) {
            const double centre = SimRandom(update % shape.stations).between(0, 100);
            std::ranges::generate(readings,
                                  [&] { return static_cast<float>(drawReading(shape, update, centre, random)); });
        });
    }
    workload.name = shape.name;
    workload.description = shape.description;
    workload.trueTies = shape.values == Values::Equal;
    return workload;
}

} // namespace tidemark
