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

/// How many updates from this one on are all slides, or all none.
std::size_t updatesAlike(const IndexWork& work, std::size_t first)
{
    const std::size_t most = std::min<std::size_t>(work.size() - first, maxPassUpdates);
    std::size_t count = work.onlyAdded ? 1 : most;
    while (count < most && (work.slides[first + count] == nullptr) == (work.slides[first] == nullptr)) {
        ++count;
    }
    return count;
}

} // namespace

template <class Number>
CpuIndex<Number>::CpuIndex(const Quantiles& quantiles, Workers workers, GpuTimeout timeout)
    : SortedArray(quantiles), m_timeout(timeout), m_workers(std::move(workers)), m_sorted(quantiles, m_workers),
      m_slices(quantiles, m_workers)
{
    reserve(1, 1, 0);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

template <class Number>
void CpuIndex<Number>::copyTo(SortedColumns& columns)
{
    finish();
    fillColumns(m_sorted.keys(), columns);
}

template <class Number>
std::vector<double> CpuIndex<Number>::valuesAt(std::span<const std::uint32_t> ranks)
{
    finish();
    return valuesAmong(m_sorted.keys(), ranks);
}

template <class Number>
std::vector<std::uint32_t> CpuIndex<Number>::countBelow(Readings limits)
{
    finish();
    return countKeysBelow(m_sorted.keys(), limits);
}

template <class Number>
Footprint CpuIndex<Number>::footprint() const
{
    return {m_footprint.bytes, m_footprint.allocations, m_sorted.bytes(), m_runs.bytes()};
}

template <class Number>
void CpuIndex<Number>::finish()
{
    if (!m_pending.empty()) {
        fold();
    }
}

template <class Number>
TransferShares CpuIndex<Number>::run(const IndexWork& work)
{
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t length = PassPlan::lengthOfPass(work.batch.updates.subspan(done, updatesAlike(work, done)));
        applyChunk(work.subrange(done, length));
        done += length;
    }
    return {};
}

template <class Number>
void CpuIndex<Number>::copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations)
{
    reserve(sorted.stations.size(), 1, stations);
    m_runs.makeRoom(stations, 0, byStation.updates.size(), sorted.stations.size(), m_footprint);
    for (const UpdateHeader& update : byStation.updates) {
        const auto run = m_runs.append(update.station, update.count);
        std::ranges::transform(byStation.readingsOf(update).as<Number>(), run.begin(), valueKeyOfReading<Number>);
        m_runs.exchange(update.station, run);
    }
    m_sorted.assign(sorted);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

/// A chunk has at most as many updates as one batch pass can take.
template <class Number>
void CpuIndex<Number>::applyChunk(const IndexWork& work)
{
    m_changes.resize(std::max(m_changes.size(), work.size()));
    if (m_lookUps.reviseQuantiles(work.size())) {
        useLearntQuantiles();
    }
    const std::size_t users = quantiles().size();
    const std::size_t width = m_lookUps.quantiles().size();
    if (width == users) {
        answerChunk(work);
        return;
    }
    const std::span<Number> rows(m_widerRows.prepare(maxPassUpdates * width, m_footprint), work.size() * width);
    IndexWork wider = work;
    wider.valueBytes = std::as_writable_bytes(rows);
    answerChunk(wider);
    for (std::size_t i = 0; i < work.size(); ++i) {
        std::copy_n(&rows[i * width], users, &work.values<Number>()[i * users]);
    }
}

template <class Number>
void CpuIndex<Number>::useLearntQuantiles()
{
    m_sorted.setQuantiles(m_lookUps.quantiles());
    m_slices.setQuantiles(m_lookUps.quantiles());
    m_slices.reserve(m_reserved.held, m_footprint);
    fold();
}

template <class Number>
void CpuIndex<Number>::answerChunk(const IndexWork& work)
{
    if (work.slideOf(0) != nullptr) {
        applySlides(work);
        return;
    }
    const std::size_t readings = readingsIn(work.batch.updates);
    reserve(std::ranges::max(work.heldAfter), readings, work.stations);
    sortUpdates(work, readings);
    const std::size_t passDuration = m_workers.duration(
        CpuBatchPass<Key>::cost(work.heldBefore, readings, work.size() * m_lookUps.quantiles().size()));
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t left = work.size() - done;
        const std::span<Change<Key>> changes = std::span(m_changes).subspan(done, left);
        if (left > 1 && left >= done && m_choice.prefersPass(passDuration)) {
            applyByPass(work.subrange(done, left), changes);
            m_choice.notePass(passDuration);
            return;
        }
        const std::size_t count = std::min(left, m_lookahead);
        const SliceOutcome outcome = applyBySlices(work.subrange(done, count), changes.first(count));
        m_choice.noteSlices(outcome.duration, passDuration * outcome.updates / work.size());
        done += outcome.updates;
    }
}

/// To the slices, a slide is an update that replaces only the dropped readings. It moves no rank far, so a pass would
/// not pay.
template <class Number>
void CpuIndex<Number>::applySlides(const IndexWork& work)
{
    if (!std::exchange(m_hasSlid, true)) {
        m_reserved.stations = 0; // So that reserve() works out the sizes anew.
    }
    reserve(std::ranges::max(work.heldAfter), 1, work.stations);
    m_runs.makeRoom(work.stations, 0, 0, 0, m_footprint);
    sortDifferences(work);
    for (std::size_t done = 0; done < work.size();) {
        const std::size_t count = std::min(work.size() - done, m_lookahead);
        done += applyBySlices(work.subrange(done, count), std::span(m_changes).subspan(done, count)).updates;
    }
}

template <class Number>
void CpuIndex<Number>::sortDifferences(const IndexWork& work)
{
    std::size_t readings = 0;
    for (const WindowView* const slide : work.slides) {
        readings += slide->addedCount + slide->droppedCount;
    }
    m_differences.resize(std::max(m_differences.size(), readings));
    std::span<ValueKeyOf<Key>> room = m_differences;
    const auto sorted = [&room](std::span<const Number> unsorted) {
        const auto run = std::exchange(room, room.subspan(unsorted.size())).first(unsorted.size());
        sortReadings(unsorted, run);
        return run;
    };
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_dropped.resize(work.slides[i]->droppedCount);
        work.slides[i]->dropped().copyTo(std::span(m_dropped));
        m_changes[i].old = sorted(m_dropped);
        m_changes[i].fresh = sorted(work.batch.readingsOf(work.batch.updates[i]).template as<Number>());
    }
}

/// The sizes depend only on counts of readings, so the choice of path never changes what is allocated.
template <class Number>
void CpuIndex<Number>::reserve(std::size_t held, std::size_t readings, std::size_t stations)
{
    if (held > m_reserved.held || readings > m_reserved.readings || stations > m_reserved.stations) {
        m_reserved = {std::max(held, m_reserved.held), std::max(readings, m_reserved.readings), stations};
        const std::size_t pending =
            m_hasSlid ? m_reserved.held : std::min(m_reserved.held, mostPending(m_reserved.held) + m_reserved.readings);
        m_pending.reserve(stations);
        m_sorted.reserve(m_reserved.held, std::max(pending, m_reserved.readings), stations, m_footprint);
        m_slices.reserve(m_reserved.held, m_footprint);
    }
}

/// Sorts each update's readings into a run. The runs do not replace the stations' current ones yet.
template <class Number>
void CpuIndex<Number>::sortUpdates(const IndexWork& work, std::size_t readings)
{
    m_runs.makeRoom(work.stations, work.heldBefore, work.size(), readings, m_footprint);
    for (std::size_t i = 0; i < work.size(); ++i) {
        m_runs.endWindow(work.batch.updates[i].station);
        m_changes[i].fresh = m_runs.append(work.batch.updates[i].station, work.batch.updates[i].count);
    }
    const std::span<Number> medians = work.medians<Number>();
    m_workers.forEach(work.size(), readings, [&](std::size_t i) {
        const std::span<const Number> unsorted = work.batch.readingsOf(work.batch.updates[i]).template as<Number>();
        if (unsorted.size() * m_workers.threads() > 2 * readings) { // Long enough to keep the other threads waiting.
            sortReadings(unsorted, m_changes[i].fresh, m_workers);
        } else {
            sortReadings(unsorted, m_changes[i].fresh);
        }
        if (!medians.empty() && !unsorted.empty()) {
            medians[i] = valueOf(keyOf<Key>(m_changes[i].fresh[unsorted.size() / 2], 0));
        }
    });
}

/// Stops at the first update that a slice cannot answer. That update is still applied, and answered by a fold.
template <class Number>
auto CpuIndex<Number>::applyBySlices(const IndexWork& work, std::span<Change<Key>> changes) -> SliceOutcome
{
    const std::span<const UpdateHeader> updates = work.batch.updates;
    const bool slides = work.slideOf(0) != nullptr;
    const std::size_t replacing = slides ? 0 : work.size();
    for (std::size_t i = 0; i < replacing; ++i) {
        changes[i].old = m_runs.exchange(updates[i].station, changes[i].fresh);
    }
    auto [answered, duration] = m_slices.follow(work, changes);
    const bool failed = answered < work.size();
    const std::size_t applied = failed ? answered + 1 : answered;
    for (std::size_t i = replacing; i-- > 0;) {
        m_runs.exchange(updates[i].station, changes[i].old);
    }
    for (std::size_t i = 0; i < applied; ++i) {
        slides ? commitSlide(work, changes[i], i) : commit(work, changes, i);
        if (i < answered) {
            show(work, i);
        }
    }

    const std::uint32_t held = work.heldAfter[applied - 1];
    if (failed || m_pending.readings() >= mostPending(held) + m_runs.windowReadings()) {
        fold();
        duration += m_workers.duration(avoidableFoldCost());
    }
    for (std::size_t q = 0; failed && held > 0 && q < m_lookUps.quantiles().size(); ++q) {
        work.values<Number>()[answered * m_lookUps.quantiles().size() + q] =
            valueOf(m_sorted.keys()[m_lookUps.quantiles().rank(q, held)]);
    }
    if (failed) {
        show(work, answered);
    }
    m_lookahead = failed ? std::max(applied, m_lookahead / 2) : std::max(2 * applied, m_lookahead);
    return {applied, duration};
}

template <class Number>
void CpuIndex<Number>::applyByPass(const IndexWork& work, std::span<const Change<Key>> changes)
{
    if (!m_pending.empty()) {
        m_sorted.fold(m_pending, m_runs);
    }
    m_sorted.pass(work, changes, work.stations);
    for (std::size_t i = 0; i < work.size(); ++i) {
        commit(work, changes, i);
        show(work, i);
    }
    m_sorted.endPass(m_pending, m_runs);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

/// The slices and the pass run ahead. This moves the rest of the index on by one update, which a reader can then see.
template <class Number>
void CpuIndex<Number>::commit(const IndexWork& work, std::span<const Change<Key>> changes, std::size_t update)
{
    const StationId station = work.batch.updates[update].station;
    const Change<Key> change{m_runs.exchange(station, changes[update].fresh), changes[update].fresh};
    if (!m_lookUps.isIdle()) {
        if (const std::size_t later = update + prefetchAhead; later < changes.size()) {
            m_lookUps.prefetch({m_runs[work.batch.updates[later].station], changes[later].fresh});
        }
        m_lookUps.follow(change, work.heldAfter[update]);
    }
    m_pending.add(station, change.old.size(), change.fresh.size());
}

template <class Number>
void CpuIndex<Number>::commitSlide(const IndexWork& work, const Change<Key>& change, std::size_t update)
{
    const StationId station = work.batch.updates[update].station;
    m_runs.slide(station, *work.slides[update]);
    if (!m_lookUps.isIdle()) {
        m_lookUps.follow(change, work.heldAfter[update]);
    }
    m_pending.add(station, work.replaced[update], work.stationCount(update));
}

template <class Number>
void CpuIndex<Number>::show(const IndexWork& work, std::size_t update)
{
    if (work.readers.host != nullptr) {
        const std::size_t width = m_lookUps.quantiles().size();
        m_lookUps.show(*work.readers.host, work.heldAfter[update],
                       work.values<Number>().subspan(update * width, width));
    }
}

template <class Number>
void CpuIndex<Number>::fold()
{
    m_sorted.fold(m_pending, m_runs);
    m_slices.centre(m_sorted.keys(), avoidableFoldCost());
}

/// Counts the walk over the held keys, and the sorting of sliding windows. Other fresh keys have to be sorted on either
/// path, however rare folds are.
template <class Number>
std::size_t CpuIndex<Number>::avoidableFoldCost() const
{
    return KeyRanges<Key>::foldCost(m_sorted.keys().size(), m_runs.windowReadings());
}

template class CpuIndex<float>;
template class CpuIndex<double>;

} // namespace tidemark
