#include "engine/bench/channels/channel_workload.h"

#include "engine/bench/counting_oracle.h"

#include <algorithm>

namespace tidemark {
namespace {

/// The channel as a workload by itself, with a copy of its readings.
template <class Number>
Workload alone(const Backend& backend, const ChannelWorkload::Channel& channel, const Workload& workload)
{
    return makeWorkload<Number>(backend, {}, channel.cycle, [&](std::size_t i, std::span<Number> into) {
        workload.batch({}).readingsOf(channel.cycle[i]).copyTo(into);
    });
}

} // namespace

ChannelWorkload spreadOverChannels(const Workload& workload, const Quantiles& quantiles)
{
    constexpr std::uint32_t variables = WorkloadSeries::variables;
    constexpr std::uint32_t groups = WorkloadSeries::groups;
    ChannelWorkload spread;
    spread.channels.resize(std::size_t{variables} * (1 + groups));
    const std::vector<UpdateHeader> cycle = bySeries(workload).cycle;
    for (std::size_t place = 0; place < cycle.size(); ++place) {
        const auto [number, offset, count] = cycle[place];
        const WorkloadSeries series = WorkloadSeries::ofNumber(number);
        ChannelWorkload::Channel& fleet = spread.channels[series.variable];
        ChannelWorkload::Channel& group = spread.channels[(1 + series.group()) * variables + series.variable];
        fleet.cycle.push_back({series.station, offset, count});
        group.cycle.push_back({series.station / groups, offset, count});
        fleet.places.push_back(place);
        group.places.push_back(place);
    }

    Results& expected = spread.expected;
    expected.width = std::size_t{2} * quantiles.size();
    expected.counts.resize(workload.cycle.size());
    expected.values.resize(workload.cycle.size() * expected.width, workload.readings.width());
    const std::unique_ptr<Backend> host = openBackend(BackendChoice::Cpu);
    for (ChannelId id = 0; id < spread.channels.size(); ++id) {
        ChannelWorkload::Channel& channel = spread.channels[id];
        const Workload own = workload.readings.isWide() ? alone<double>(*host, channel, workload)
                                                        : alone<float>(*host, channel, workload);
        channel.start = lastOfEachStation(channel.cycle, own.stations);
        spread.held += own.heldAtStart();
        putInRows(expectedResults(own, quantiles), id, channel.places, 0, expected);
    }
    return spread;
}

void putInRows(const Results& results, ChannelId channel, std::span<const std::size_t> places, std::size_t firstPlace,
               Results& rows)
{
    const ReadingRoom room = rows.values.resize(rows.values.size(), rows.values.width());
    const std::size_t column = channel < WorkloadSeries::variables ? 0 : results.width;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const std::size_t row = places[i] - firstPlace;
        rows.counts[row] += results.counts[i];
        room.subspan(row * rows.width + column, results.width).fill(results.quantiles(i));
    }
}

} // namespace tidemark
