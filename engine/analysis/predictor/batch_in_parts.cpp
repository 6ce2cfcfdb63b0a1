#include "engine/analysis/predictor/batch_in_parts.h"

#include <cmath>

namespace tidemark {

void BatchInParts::start(SortedIndex& index, const Batch& batch, Results& results)
{
    m_index = &index;
    m_batch = batch;
    m_results = &results;
    results.width = index.quantiles().size();
    results.counts.clear();
    results.values.clear();
    results.stationMedians.clear();
}

void BatchInParts::applyUntil(std::size_t end, DeviceReaders readers)
{
    Results& all = *m_results;
    const std::size_t first = all.counts.size();
    if (first == end) {
        return;
    }
    m_index->apply(m_batch.subrange(first, end - first), m_part, readers);
    all.transfers = m_part.transfers;
    all.counts.insert(all.counts.end(), m_part.counts.begin(), m_part.counts.end());
    all.values.append(m_part.values);

    const auto padMediansTo = [&all](std::size_t size) {
        while (all.stationMedians.size() < size) {
            all.stationMedians.add(NAN);
        }
    };
    if (!m_part.stationMedians.empty() || !all.stationMedians.empty()) {
        padMediansTo(first);
        all.stationMedians.append(m_part.stationMedians);
        padMediansTo(end);
    }
}

} // namespace tidemark
