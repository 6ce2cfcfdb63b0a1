#include "engine/bench/method.h"

#include "engine/index/sorted_array.h"

#include <hwy/contrib/sort/vqsort.h>

#include <limits>

namespace tidemark {

void Baseline::apply(const Batch& batch, Results& results)
{
    results.width = m_quantiles.size();
    results.counts.resize(batch.updates.size());
    const std::span<float> values = results.values.resize<float>(batch.updates.size() * results.width);
    std::ranges::fill(values, std::numeric_limits<float>::quiet_NaN());
    for (std::size_t i = 0; i < batch.updates.size(); ++i) {
        results.counts[i] = update(batch.updates[i].station, batch.readingsOf(batch.updates[i]).as<float>(),
                                   values.subspan(i * results.width, results.width));
    }
}

std::vector<Entry> startingEntries(const Workload& workload)
{
    std::vector<EntryKey> keys;
    keys.reserve(workload.heldAtStart());
    for (const UpdateHeader& update : workload.start) {
        for (const float value : workload.batch({}).readingsOf(update).as<float>()) {
            keys.push_back(makeKey(value, update.station));
        }
    }
    hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
    SortedColumns columns;
    fillColumns<EntryKey>(keys, columns);
    return columns.entries();
}

} // namespace tidemark
