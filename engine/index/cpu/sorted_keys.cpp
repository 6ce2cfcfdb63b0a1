#include "engine/index/cpu/sorted_keys.h"

#include "engine/index/cpu/sorting.h"

#include <utility>

namespace tidemark {
namespace {

/// Moves the keys of stations that are not pending to the front, and returns them.
template <class Key>
std::span<Key> keepCurrent(std::span<Key> keys, const PendingStations& pending)
{
    std::size_t kept = 0;
    for (const Key key : keys) {
        keys[kept] = key;
        kept += static_cast<std::size_t>(!pending.contains(stationOf(key)));
    }
    return keys.first(kept);
}

} // namespace

template <class Key>
SortedKeys<Key>::SortedKeys(const Quantiles& quantiles, const Workers& workers)
    : m_workers(workers), m_ranges(workers), m_pass(quantiles, workers)
{
}

template <class Key>
void SortedKeys<Key>::reserve(std::size_t held, std::size_t fresh, std::size_t stations, Footprint& footprint)
{
    // The spare array is also the scratch space for sorting fresh keys, and it is swapped with m_keys.
    m_spare.prepare(std::max(held, fresh), footprint);
    m_keys.prepare(std::max(held, fresh), footprint, m_size);
    m_fresh.prepare(fresh, footprint);
    m_freshRuns.reserve(stations);
}

template <class Key>
void SortedKeys<Key>::assign(const SortedColumns& sorted)
{
    const auto values = sorted.values.view().as<NumberOf<Key>>();
    m_size = values.size();
    for (std::size_t i = 0; i < m_size; ++i) {
        m_keys.data()[i] = makeKey(values[i], sorted.stations[i]);
    }
}

template <class Key>
void SortedKeys<Key>::fold(PendingStations& pending, const StationRuns<Key>& runs)
{
    const std::size_t cost = KeyRanges<Key>::foldCost(m_size, pending.readings());
    m_sizeAfterPass.reset();
    pending.list(runs, m_freshRuns);
    m_ranges.divide(keys(), m_freshRuns, m_fresh.data());

    std::array<std::span<Key>, KeyRanges<Key>::most> held;
    Key* first = m_keys.data();
    for (std::size_t range = 0; range < m_ranges.size(); ++range) {
        Key* const last = firstNotBelow(first, m_keys.data() + m_size, m_ranges.bound(range));
        held[range] = {std::exchange(first, last), last};
    }

    m_workers.forEach(m_ranges.size(), cost, [&](std::size_t range) {
        held[range] = keepCurrent(held[range], pending);
        sortFresh(range);
    });

    std::array<Key*, KeyRanges<Key>::most> outs{};
    m_size = 0;
    for (std::size_t range = 0; range < m_ranges.size(); ++range) {
        outs[range] = m_spare.data() + m_size;
        m_size += held[range].size() + freshOf(range).size();
    }
    m_workers.forEach(m_ranges.size(), cost,
                      [&](std::size_t range) { mergeKeys<Key>(held[range], freshOf(range), outs[range]); });
    std::swap(m_keys, m_spare);
    pending.clear();
}

template <class Key>
void SortedKeys<Key>::pass(const IndexWork& work, std::span<const Change<Key>> changes, std::size_t stations)
{
    m_freshRuns.clear();
    for (const PassPlan::Lifetime& life : m_plan.plan(work.batch.updates)) {
        m_freshRuns.add(changes[life.update].fresh, work.batch.updates[life.update].station, life.update + 1U);
    }
    const std::size_t fresh = m_freshRuns.readings();
    m_ranges.divide({}, m_freshRuns, m_fresh.data());
    m_workers.forEach(m_ranges.size(), fresh, [this](std::size_t range) { sortFresh(range); });

    m_keys.data()[m_size] = endKeyOf<Key>;
    m_fresh.data()[fresh] = endKeyOf<Key>;
    m_pass.run(work, stations, m_keys.data(), {m_fresh.data(), fresh}, m_spare.data());
    m_sizeAfterPass = work.heldAfter.back();
}

template <class Key>
void SortedKeys<Key>::endPass(PendingStations& pending, const StationRuns<Key>& runs)
{
    if (m_sizeAfterPass) {
        std::swap(m_keys, m_spare);
        m_size = *m_sizeAfterPass;
        m_sizeAfterPass.reset();
        pending.clear();
    } else if (!pending.empty()) {
        fold(pending, runs);
    }
}

template <class Key>
std::span<Key> SortedKeys<Key>::freshOf(std::size_t range) const
{
    return {m_fresh.data() + m_ranges.freshStart(range), m_fresh.data() + m_ranges.freshStart(range + 1)};
}

template <class Key>
void SortedKeys<Key>::sortFresh(std::size_t range)
{
    sortByValue(freshOf(range), m_spare.data() + m_ranges.freshStart(range));
}

template class SortedKeys<EntryKey>;
template class SortedKeys<WideKey>;

} // namespace tidemark
