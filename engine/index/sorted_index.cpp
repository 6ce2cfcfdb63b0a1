#include "engine/index/sorted_index.h"

#include "engine/index/batch_counts.h"
#include "engine/index/float_limit.h"
#include "engine/index/sorted_array.h"
#include "engine/index/window_packer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {

std::vector<Entry> SortedColumns::entries() const
{
    std::vector<Entry> entries(stations.size());
    values.view().visit([&](auto all) {
        for (std::size_t i = 0; i < all.size(); ++i) {
            entries[i] = {widened(all[i]), stations[i]};
        }
    });
    return entries;
}

SortedIndex::SortedIndex(const Quantiles& quantiles, ArrayFactory createArray)
    : m_quantiles(quantiles), m_createArray(std::move(createArray)), m_array(m_createArray(quantiles, Width::Narrow))
{
}

SortedIndex::~SortedIndex() = default;

void SortedIndex::apply(const Batch& batch, Results& results, DeviceReaders readers)
{
    m_stationCounts.resize(std::max(m_stationCounts.size(), checkBatch(batch)));
    const Batch own = batch.readings.width() == m_width ? batch : atOwnWidth(batch);
    if (m_width == Width::Wide) {
        applyAs<double>(own, results, readers);
    } else {
        applyAs<float>(own, results, readers);
    }
}

/// Widens the narrower of the two: the index or the batch.
Batch SortedIndex::atOwnWidth(const Batch& batch)
{
    const std::size_t readings = readingsIn(batch.updates);
    if (readings == 0) {
        return {batch.updates, {nullptr, 0, m_width}};
    }
    if (batch.readings.isWide()) {
        widen();
        return batch;
    }
    if (batch.windows != nullptr) { // It is widened as it is packed.
        return batch;
    }
    // The gaps are left out, since a batch may be a small part of a large ring.
    m_widenedReadings.resize(std::max(m_widenedReadings.size(), readings));
    m_widenedUpdates.clear();
    std::uint32_t offset = 0;
    for (const UpdateHeader& update : batch.updates) {
        batch.readingsOf(update).copyTo(std::span(m_widenedReadings).subspan(offset, update.count));
        m_widenedUpdates.push_back({update.station, offset, update.count});
        offset += update.count;
    }
    return {m_widenedUpdates, std::span(m_widenedReadings).first(readings)};
}

template <class Number>
void SortedIndex::applyAs(const Batch& batch, Results& results, DeviceReaders readers)
{
    const std::size_t updates = batch.updates.size();
    const auto [values, medians] = shapeResults<Number>(results, updates, m_quantiles.size(), m_findsMedians);
    m_replaced.resize(updates);
    if (updates == 0) {
        return;
    }

    const std::uint32_t heldBefore = m_held;
    m_held = countHeld(batch.updates, heldBefore, m_stationCounts, m_replaced, results.counts);

    const IndexWork work{batch,
                         m_stationCounts.size(),
                         heldBefore,
                         results.counts,
                         m_replaced,
                         std::as_writable_bytes(values),
                         std::as_writable_bytes(medians),
                         readers};
    results.transfers =
        batch.windows != nullptr || m_windows ? applyWithWindows<Number>(work) : m_array->apply(work, m_readingsAtOnce);
    blankEmptyRows(results, values);
}

template <class Number>
TransferShares SortedIndex::applyWithWindows(IndexWork work)
{
    if (!m_windows) {
        m_windows = std::make_unique<WindowPacker>();
    }
    work.slides = m_windows->findSlides(work.batch, work.stations);
    if (work.slides.empty()) {
        return m_array->apply(work, m_readingsAtOnce);
    }
    const bool onlyAdded = !m_needsWholeWindows && !m_array->prefersWholeWindows(work);
    TransferShares transfers;
    for (std::size_t done = 0; done < work.size();) {
        const IndexWork part = m_windows->pack(work.subrange(done, work.size() - done), onlyAdded, m_width);
        transfers = m_array->apply(part, m_readingsAtOnce);
        done += part.size();
    }
    const std::span<Number> medians = work.medians<Number>();
    for (std::size_t i = 0; i < medians.size(); ++i) {
        if (const WindowView* const window = work.batch.windowOf(work.batch.updates[i])) {
            Readings(&window->median, 1, Width::Wide).copyTo(medians.subspan(i, 1));
        }
    }
    return transfers;
}

void SortedIndex::widen()
{
    if (m_width == Width::Wide) {
        return;
    }
    SortedColumns sorted;
    copyTo(sorted);
    m_residentUpdatesWhileNarrow = m_array->residentUpdates();
    m_array.reset(); // A cap on memory may not leave room for both arrays.
    m_array = m_createArray(m_quantiles, Width::Wide);
    m_width = Width::Wide;
    if (m_stageTiming) {
        m_array->setStageTiming(*m_stageTiming);
    }
    if (m_held > 0) {
        sorted.values.widen();
        m_array->load(sorted, m_stationCounts.size());
    }
}

void SortedIndex::copyTo(SortedColumns& columns)
{
    m_array->copyTo(columns);
}

std::vector<Entry> SortedIndex::entries()
{
    SortedColumns columns;
    copyTo(columns);
    return columns.entries();
}

std::vector<double> SortedIndex::valuesAt(std::span<const std::uint32_t> ranks)
{
    return m_array->valuesAt(ranks);
}

std::vector<std::uint32_t> SortedIndex::countBelow(std::span<const double> limits)
{
    if (m_width == Width::Wide) {
        return m_array->countBelow(limits);
    }
    std::vector<float> narrow(limits.size());
    std::ranges::transform(limits, narrow.begin(), leastFloatNotBelow);
    return m_array->countBelow(narrow);
}

DeviceView SortedIndex::deviceView()
{
    return m_array->deviceView();
}

DeviceColumns SortedIndex::deviceColumns()
{
    return m_array->deviceColumns();
}

GpuTimeout SortedIndex::gpuTimeout() const
{
    return m_array->gpuTimeout();
}

void SortedIndex::finish()
{
    m_array->finish();
}

void SortedIndex::primeCaches()
{
    m_array->primeCaches();
}

Footprint SortedIndex::footprint() const
{
    return m_array ? m_array->footprint() : Footprint();
}

void SortedIndex::setStageTiming(bool on)
{
    m_stageTiming = on;
    m_array->setStageTiming(on);
}

std::uint64_t SortedIndex::residentUpdates() const
{
    return m_residentUpdatesWhileNarrow + m_array->residentUpdates();
}

} // namespace tidemark
