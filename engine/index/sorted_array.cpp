#include "engine/index/sorted_array.h"

#include <stdexcept>
#include <utility>

namespace tidemark {
namespace {

std::size_t updatesWithin(std::size_t mostReadings, std::span<const UpdateHeader> updates)
{
    std::size_t readings = updates.front().count;
    std::size_t count = 1;
    while (count < updates.size() && readings + updates[count].count <= mostReadings) {
        readings += updates[count++].count;
    }
    return count;
}

} // namespace

IndexWork IndexWork::subrange(std::size_t first, std::size_t count) const
{
    const std::size_t rowBytes = valueBytes.size() / size();
    const std::size_t bytesPerMedian = medianBytes.size() / size();
    return {batch.subrange(first, count),
            stations,
            first == 0 ? heldBefore : heldAfter[first - 1],
            heldAfter.subspan(first, count),
            replaced.subspan(first, count),
            valueBytes.subspan(first * rowBytes, count * rowBytes),
            medianBytes.subspan(first * bytesPerMedian, count * bytesPerMedian),
            readers,
            slides.empty() ? slides : slides.subspan(first, count),
            onlyAdded};
}

TransferShares SortedArray::apply(const IndexWork& work, std::optional<std::size_t> readingsAtOnce)
{
    TransferShares transfers;
    for (std::size_t done = 0; done < work.size();) {
        const std::span<const UpdateHeader> left = work.batch.updates.subspan(done);
        const IndexWork part = work.subrange(done, readingsAtOnce ? updatesWithin(*readingsAtOnce, left) : left.size());
        m_held = part.heldAfter.back();
        transfers = run(part);
        done += part.size();
    }
    return transfers;
}

void SortedArray::load(const SortedColumns& sorted, std::size_t stations)
{
    std::vector<std::uint32_t> places(stations);
    for (const StationId station : sorted.stations) {
        ++places[station];
    }
    std::vector<UpdateHeader> updates;
    std::uint32_t held = 0;
    for (StationId station = 0; station < stations; ++station) {
        if (const std::uint32_t count = std::exchange(places[station], held); count > 0) {
            updates.push_back({station, held, count});
            held += count;
        }
    }
    sorted.values.view().visit([&]<class Number>(std::span<const Number> values) {
        std::vector<Number> byStation(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            byStation[places[sorted.stations[i]]++] = values[i];
        }
        copyIn(sorted, {updates, byStation}, stations);
    });
    m_held = static_cast<std::uint32_t>(sorted.stations.size());
}

DeviceView SortedArray::deviceView()
{
    throw std::logic_error("this index is not on a GPU");
}

DeviceColumns SortedArray::deviceColumns()
{
    throw std::logic_error("this index is not on a GPU");
}

} // namespace tidemark
