#include "engine/index/cpu/cpu_index.h"

#include "engine/index/cpu/sort_readings.h"

#include <algorithm>

namespace tidemark {
namespace {

/// A fold is due once this many readings are pending, which bounds the time and the memory that it takes.
std::size_t mostPending(std::size_t held)
{
    return std::max(held / 8, std::size_t{4} * maxUpdateReadings);
}

} // namespace

CpuIndex::CpuIndex(const Quantiles& quantiles, unsigned threads)
    : SortedArray(quantiles), m_workers(threads), m_sorted(quantiles, m_workers), m_slices(quantiles, m_workers),
      m_changes(maxPassUpdates)
{
    reserve(1, 1, 0);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

SortedColumns CpuIndex::columns()
{
    finish();
    return columnsOf(m_sorted.keys());
}

std::vector<double> CpuIndex::valuesAt(std::span<const std::uint32_t> ranks)
{
    finish();
    std::vector<double> values(ranks.size());
    std::ranges::transform(ranks, values.begin(),
                           [&](std::uint32_t rank) { return widened(valueOf(m_sorted.keys()[rank])); });
    return values;
}

std::vector<std::uint32_t> CpuIndex::countBelow(Readings limits)
{
    finish();
    const std::span<const EntryKey> keys = m_sorted.keys();
    std::vector<std::uint32_t> counts(limits.size());
    std::ranges::transform(limits.as<float>(), counts.begin(), [&](float limit) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(keys, makeKey(limit, 0)) - keys.begin());
    });
    return counts;
}

Footprint CpuIndex::footprint() const
{
    return {m_footprint.bytes, m_footprint.allocations, m_sorted.bytes(), m_runs.bytes()};
}

void CpuIndex::finish()
{
    if (!m_pending.empty()) {
        fold();
    }
}

TransferShares CpuIndex::run(const IndexWork& work)
{
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t length = PassPlan::lengthOfPass(work.batch.updates.subspan(done));
        applyChunk(work.subrange(done, length));
        done += length;
    }
    return {};
}

/// A chunk has at most as many updates as one batch pass can take.
void CpuIndex::applyChunk(const IndexWork& work)
{
    std::size_t readings = 0;
    for (const UpdateHeader& update : work.batch.updates) {
        readings += update.count;
    }
    reserve(std::ranges::max(work.heldAfter), readings, work.stations);
    sortUpdates(work, readings);
    const std::size_t passDuration =
        m_workers.duration(CpuBatchPass::cost(work.heldBefore, readings, work.size() * quantiles().size()));
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t left = work.size() - done;
        const std::span<Change> changes = std::span(m_changes).subspan(done, left);
        if (left > 1 && left >= done && m_choice.prefersPass(passDuration)) {
            applyByPass(work.subrange(done, left), changes);
            m_choice.notePass(passDuration);
            return;
        }
        const std::size_t count = std::min(left, m_lookahead);
        const RankSlices::Outcome outcome = applyBySlices(work.subrange(done, count), changes.first(count));
        m_choice.noteSlices(outcome.duration, passDuration * outcome.updates / work.size());
        done += outcome.updates;
    }
}

/// The sizes depend only on counts of readings, so the choice of path never changes what is allocated.
void CpuIndex::reserve(std::size_t held, std::size_t readings, std::size_t stations)
{
    if (held > m_reserved.held || readings > m_reserved.readings || stations > m_reserved.stations) {
        m_reserved = {std::max(held, m_reserved.held), std::max(readings, m_reserved.readings), stations};
        const std::size_t pending = std::min(m_reserved.held, mostPending(m_reserved.held) + m_reserved.readings);
        m_pending.reserve(stations);
        m_sorted.reserve(m_reserved.held, std::max(pending, m_reserved.readings), stations, m_footprint);
        m_slices.reserve(m_reserved.held, m_footprint);
    }
}

/// Sorts each update's readings into a run. The runs do not replace the stations' current ones yet.
void CpuIndex::sortUpdates(const IndexWork& work, std::size_t readings)
{
    m_runs.makeRoom(work.stations, work.heldBefore, work.size(), readings, m_footprint);
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_changes[i].fresh = m_runs.append(work.batch.updates[i].station, work.batch.updates[i].count);
    }
    m_workers.forEach(work.size(), readings, [&](std::size_t i) {
        const std::span<const float> unsorted = work.batch.readingsOf(work.batch.updates[i]);
        if (unsorted.size() * m_workers.threads() > 2 * readings) { // Long enough to keep the other threads waiting.
            sortReadings(unsorted, m_changes[i].fresh, m_workers);
        } else {
            sortReadings(unsorted, m_changes[i].fresh);
        }
    });
}

/// Stops at the first update that a slice cannot answer. That update is still applied, and answered by a fold.
RankSlices::Outcome CpuIndex::applyBySlices(const IndexWork& work, std::span<Change> changes)
{
    const std::span<const UpdateHeader> updates = work.batch.updates;
    for (std::size_t i = 0; i < work.size(); ++i) {
        changes[i].old = m_runs.exchange(updates[i].station, changes[i].fresh);
    }
    auto [answered, duration] = m_slices.follow(work, changes);
    const bool failed = answered < work.size();
    const std::size_t applied = failed ? answered + 1 : answered;
    for (std::size_t i = work.size(); i-- > applied;) {
        m_runs.exchange(updates[i].station, changes[i].old);
    }
    for (std::size_t i = 0; i < applied; ++i) {
        m_pending.add(updates[i].station, changes[i].old.size(), changes[i].fresh.size());
    }

    const std::uint32_t held = work.heldAfter[applied - 1];
    if (failed || m_pending.readings() >= mostPending(held)) {
        fold();
        duration += m_workers.duration(avoidableFoldCost());
    }
    for (std::size_t q = 0; failed && held > 0 && q < quantiles().size(); ++q) {
        work.values<float>()[answered * quantiles().size() + q] = valueOf(m_sorted.keys()[quantiles().rank(q, held)]);
    }
    m_lookahead = failed ? std::max(applied, m_lookahead / 2) : std::max(2 * applied, m_lookahead);
    return {applied, duration};
}

void CpuIndex::applyByPass(const IndexWork& work, std::span<const Change> changes)
{
    if (!m_pending.empty()) {
        m_sorted.fold(m_pending, m_runs);
    }
    m_sorted.pass(work, changes, work.stations);
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_runs.exchange(work.batch.updates[i].station, changes[i].fresh);
    }
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

void CpuIndex::fold()
{
    m_sorted.fold(m_pending, m_runs);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

/// Counts only the walk over the held keys. Fresh keys have to be sorted on either path, however rare folds are.
std::size_t CpuIndex::avoidableFoldCost() const
{
    return KeyRanges::foldCost(m_sorted.keys().size(), 0);
}

} // namespace tidemark
