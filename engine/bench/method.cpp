#include "method.h"

#include <algorithm>
#include <limits>

namespace tidemark {

void Baseline::apply(const Batch& batch, Results& results)
{
    results.width = m_quantiles.size();
    results.counts.resize(batch.updates.size());
    results.values.assign(batch.updates.size() * results.width, std::numeric_limits<float>::quiet_NaN());
    for (std::size_t i = 0; i < batch.updates.size(); ++i) {
        results.counts[i] = update(batch.updates[i].station, batch.readingsOf(batch.updates[i]),
                                   std::span(results.values).subspan(i * results.width, results.width));
    }
}

std::vector<Entry> startingEntries(const Workload& workload)
{
    std::vector<Entry> entries;
    for (const UpdateHeader& update : workload.start) {
        for (const float value : workload.batch({}).readingsOf(update)) {
            entries.push_back({value, update.station});
        }
    }
    std::ranges::sort(entries, {}, &Entry::value);
    return entries;
}

} // namespace tidemark
