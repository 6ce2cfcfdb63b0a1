#include "engine/index/cpu/cpu_index.h"

#include "engine/index/cpu/sort_readings.h"

#include <algorithm>

namespace tidemark {
namespace {

/// A fold is due once this many readings are pending, which bounds its time and its room.
std::size_t mostPending(std::size_t held)
{
    return std::max(held / 8, std::size_t{4} * maxUpdateReadings);
}

} // namespace

CpuIndex::CpuIndex(const Quantiles& quantiles, unsigned threads)
    : SortedIndex(quantiles), m_workers(threads), m_sorted(quantiles, m_workers), m_windows(quantiles, m_workers),
      m_changes(maxPassUpdates)
{
    reserve(1, 1);
    m_windows.centre(m_sorted.keys(), avoidableFoldCost());
}

std::vector<Entry> CpuIndex::entries()
{
    finish();
    return entriesOf(m_sorted.keys());
}

void CpuIndex::keysAt(std::span<std::uint64_t> probes)
{
    finish();
    for (std::uint64_t& probe : probes) {
        probe = m_sorted.keys()[probe];
    }
}

void CpuIndex::ranksOf(std::span<std::uint64_t> probes)
{
    finish();
    const std::span<const EntryKey> keys = m_sorted.keys();
    for (std::uint64_t& probe : probes) {
        probe = std::ranges::lower_bound(keys, probe) - keys.begin();
    }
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
        applyStep(work.slice(done, length));
        done += length;
    }
    return {};
}

/// A step is as many updates as one batch pass can take.
void CpuIndex::applyStep(const IndexWork& work)
{
    std::size_t readings = 0;
    for (const UpdateHeader& update : work.batch.updates) {
        readings += update.count;
    }
    reserve(std::ranges::max(work.heldAfter), readings);
    sortUpdates(work, readings);
    const std::size_t passDuration =
        m_workers.duration(CpuBatchPass::cost(work.heldBefore, readings, work.values.size()));
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t left = work.size() - done;
        const std::span<Change> changes = std::span(m_changes).subspan(done, left);
        if (left > 1 && left >= done && m_choice.prefersPass(passDuration)) {
            applyByPass(work.slice(done, left), changes);
            m_choice.notePass(passDuration);
            return;
        }
        const std::size_t count = std::min(left, m_lookahead);
        const RankWindows::Followed followed = applyByWindows(work.slice(done, count), changes.first(count));
        m_choice.noteWindows(followed.duration, passDuration * followed.updates / work.size());
        done += followed.updates;
    }
}

/// Room follows from counts of readings alone, so which paths are taken has no bearing on allocations.
void CpuIndex::reserve(std::size_t held, std::size_t readings)
{
    if (held > m_reserved.held || readings > m_reserved.readings || stationCount() > m_reserved.stations) {
        m_reserved = {std::max(held, m_reserved.held), std::max(readings, m_reserved.readings), stationCount()};
        const std::size_t pending = std::min(m_reserved.held, mostPending(m_reserved.held) + m_reserved.readings);
        m_pending.reserve(stationCount());
        m_sorted.reserve(m_reserved.held, std::max(pending, m_reserved.readings), stationCount(), m_footprint);
        m_windows.reserve(m_reserved.held, m_footprint);
    }
}

/// Makes a run of each update's readings. None becomes current yet.
void CpuIndex::sortUpdates(const IndexWork& work, std::size_t readings)
{
    m_runs.makeRoom(stationCount(), work.heldBefore, work.size(), readings, m_footprint);
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_changes[i].fresh = m_runs.append(work.batch.updates[i].station, work.batch.updates[i].count);
    }
    m_workers.forEach(work.size(), readings, [&](std::size_t i) {
        const std::span<const float> unsorted = work.batch.readingsOf(work.batch.updates[i]);
        if (unsorted.size() * m_workers.threads() > 2 * readings) { // Other threads would wait for this one.
            sortReadings(unsorted, m_changes[i].fresh, m_workers);
        } else {
            sortReadings(unsorted, m_changes[i].fresh);
        }
    });
}

/// If a window fails at an update, that is the last one applied, and a fold answers it.
RankWindows::Followed CpuIndex::applyByWindows(const IndexWork& work, std::span<Change> changes)
{
    const std::span<const UpdateHeader> updates = work.batch.updates;
    for (std::size_t i = 0; i < work.size(); ++i) {
        changes[i].old = m_runs.exchange(updates[i].station, changes[i].fresh);
    }
    auto [answered, duration] = m_windows.follow(work, changes);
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
        work.values[answered * quantiles().size() + q] = valueOf(m_sorted.keys()[quantiles().rank(q, held)]);
    }
    m_lookahead = failed ? std::max(applied, m_lookahead / 2) : std::max(2 * applied, m_lookahead);
    return {applied, duration};
}

void CpuIndex::applyByPass(const IndexWork& work, std::span<const Change> changes)
{
    if (!m_pending.empty()) {
        m_sorted.fold(m_pending, m_runs);
    }
    m_sorted.pass(work, changes, stationCount());
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_runs.exchange(work.batch.updates[i].station, changes[i].fresh);
    }
    m_windows.centre(m_sorted.keys(), avoidableFoldCost());
}

void CpuIndex::fold()
{
    m_sorted.fold(m_pending, m_runs);
    m_windows.centre(m_sorted.keys(), avoidableFoldCost());
}

/// That of the walk over held keys. Fresh keys have to be sorted on either path, however rare folds are.
std::size_t CpuIndex::avoidableFoldCost() const
{
    return KeyRanges::foldCost(m_sorted.keys().size(), 0);
}

} // namespace tidemark
