#include "engine/index/sorted_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace tidemark {
namespace {

/// Throws if the batch is malformed. Returns the number of stations that it needs room for.
std::size_t check(const Batch& batch)
{
    std::size_t stations = 0;
    std::size_t end = 0;
    for (const UpdateHeader& update : batch.updates) {
        if (update.station >= maxStations) {
            throw std::invalid_argument(
                fmt::format("station id {} is past the limit of {} stations", update.station, maxStations));
        }
        if (update.count > maxUpdateReadings) {
            throw std::invalid_argument(
                fmt::format("an update has {} readings; the limit is {}", update.count, maxUpdateReadings));
        }
        if (update.count > 0) {
            if (update.offset < end || std::size_t{update.offset} + update.count > batch.readings.size()) {
                throw std::invalid_argument("an update's readings are out of order or outside the batch");
            }
            end = std::size_t{update.offset} + update.count;
        }
        stations = std::max<std::size_t>(stations, update.station + 1);
    }
    return stations;
}

} // namespace

IndexWork IndexWork::subrange(std::size_t first, std::size_t count) const
{
    const std::size_t width = values.size() / size();
    return {{batch.updates.subspan(first, count), batch.readings},
            first == 0 ? heldBefore : heldAfter[first - 1],
            heldAfter.subspan(first, count),
            replaced.subspan(first, count),
            values.subspan(first * width, count * width)};
}

std::vector<Entry> SortedIndex::entriesOf(std::span<const EntryKey> keys)
{
    std::vector<Entry> entries(keys.size());
    std::ranges::transform(keys, entries.begin(), [](EntryKey key) { return Entry{valueOf(key), stationOf(key)}; });
    return entries;
}

DeviceView SortedIndex::deviceView()
{
    throw std::logic_error("this index is not on a GPU");
}

DeviceColumns SortedIndex::deviceColumns()
{
    throw std::logic_error("this index is not on a GPU");
}

std::size_t SortedIndex::updatesAtOnce(std::span<const UpdateHeader> updates) const
{
    if (!m_readingsAtOnce) {
        return updates.size();
    }
    std::size_t readings = updates.front().count;
    std::size_t count = 1;
    while (count < updates.size() && readings + updates[count].count <= *m_readingsAtOnce) {
        readings += updates[count++].count;
    }
    return count;
}

void SortedIndex::apply(const Batch& batch, Results& results)
{
    m_stationCounts.resize(std::max(m_stationCounts.size(), check(batch)));
    const std::size_t updates = batch.updates.size();
    results.width = m_quantiles.size();
    results.counts.resize(updates);
    const std::span<float> values = results.values.resize<float>(updates * results.width);
    m_replaced.resize(updates);
    if (updates == 0) {
        return;
    }

    const std::uint32_t heldBefore = m_held;
    for (std::size_t i = 0; i < updates; ++i) {
        const UpdateHeader& update = batch.updates[i];
        m_replaced[i] = std::exchange(m_stationCounts[update.station], update.count);
        m_held = m_held - m_replaced[i] + update.count;
        if (m_held > maxHeldReadings) {
            throw std::length_error(fmt::format("the index cannot hold more than {} readings", maxHeldReadings));
        }
        results.counts[i] = m_held;
    }

    const IndexWork work{batch, heldBefore, results.counts, m_replaced, values};
    for (std::size_t done = 0; done < updates;) {
        const std::size_t count = updatesAtOnce(batch.updates.subspan(done));
        results.transfers = run(work.subrange(done, count));
        done += count;
    }

    for (std::size_t i = 0; i < updates; ++i) {
        if (results.counts[i] == 0) {
            std::fill_n(&values[i * results.width], results.width, std::numeric_limits<float>::quiet_NaN());
        }
    }
}

} // namespace tidemark
