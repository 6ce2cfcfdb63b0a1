#include "engine/index/cpu/cpu_batch_pass.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tidemark {
namespace {

/// Every part has a fixed cost for each update, however few readings it holds, so parts must not be too small.
constexpr std::size_t leastPartCost = 8192;

constexpr std::array<std::uint32_t, maxPassUpdates + 1> noneAlive{};

/// How many of the first `count` keys of the merged array come from `held`. On a tie the fresh key comes first.
template <class Key>
std::size_t heldAmongFirst(std::size_t count, std::span<const Key> held, std::span<const Key> fresh)
{
    std::size_t least = count - std::min(count, fresh.size());
    for (std::size_t most = std::min(count, held.size()); least < most;) {
        const std::size_t middle = std::midpoint(least, most);
        if (held[middle] < fresh[count - 1 - middle]) {
            least = middle + 1;
        } else {
            most = middle;
        }
    }
    return least;
}

} // namespace

template <class Key>
std::size_t CpuBatchPass<Key>::cost(std::size_t held, std::size_t fresh, std::size_t answers)
{
    return (held + fresh) * 3 / 4 + answers * 12;
}

template <class Key>
CpuBatchPass<Key>::CpuBatchPass(const Quantiles& quantiles, Workers workers)
    : m_workers(std::move(workers)), m_tables{quantiles, {}, {}, {}}
{
    setQuantiles(quantiles);
}

template <class Key>
void CpuBatchPass<Key>::setQuantiles(const Quantiles& quantiles)
{
    m_tables.quantiles = quantiles;
    m_tables.ascending.resize(quantiles.size());
    std::iota(m_tables.ascending.begin(), m_tables.ascending.end(), 0);
    std::ranges::sort(m_tables.ascending, {}, [&](std::size_t which) { return quantiles.level(which); });
}

template <class Key>
void CpuBatchPass<Key>::run(const IndexWork& work, std::size_t stations, const Key* held, std::span<const Key> fresh,
                            Key* out)
{
    noteDeaths(work, stations);
    const std::size_t walkCost = cost(work.heldBefore, fresh.size(), 0);
    const std::size_t tasks = m_workers.tasks(walkCost, leastPartCost);
    m_parts.resize(std::max(m_parts.size(), tasks));
    const auto parts = std::span(m_parts).first(tasks);
    cut(parts, {held, work.heldBefore}, fresh);

    m_workers.forEach(parts.size() - 1, walkCost, [&](std::size_t i) { countAlive(parts[i], work.size()); });
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
        const auto alive = std::span(parts[i].aliveToEnd).first(work.size());
        std::ranges::transform(alive, parts[i - 1].aliveToEnd, alive.begin(), std::plus());
    }
    m_workers.forEach(parts.size(), walkCost, [&](std::size_t i) {
        const auto& aliveBefore = i == 0 ? noneAlive : parts[i - 1].aliveToEnd;
        PassWalk<Key>(m_tables, work, aliveBefore)
            .run(parts[i].held, parts[i].fresh, out + aliveBefore[work.size() - 1]);
    });

    for (const UpdateHeader& update : work.batch.updates) {
        m_tables.heldDeaths[update.station] = neverDies;
    }
}

template <class Key>
void CpuBatchPass<Key>::noteDeaths(const IndexWork& work, std::size_t stations)
{
    m_tables.heldDeaths.resize(stations, neverDies);
    for (const PassPlan::Lifetime& life : m_plan.plan(work.batch.updates)) {
        m_tables.freshDeaths[life.update + 1] = life.death;
        if (life.firstOfStation) {
            m_tables.heldDeaths[work.batch.updates[life.update].station] = life.update;
        }
    }
}

template <class Key>
void CpuBatchPass<Key>::cut(std::span<Part> parts, std::span<const Key> held, std::span<const Key> fresh)
{
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::size_t count = (held.size() + fresh.size()) / (parts.size() - i);
        parts[i].held = held.first(heldAmongFirst(count, held, fresh));
        parts[i].fresh = fresh.first(count - parts[i].held.size());
        held = held.subspan(parts[i].held.size());
        fresh = fresh.subspan(parts[i].fresh.size());
    }
}

/// Counts only the part's own readings; run() adds those of the earlier parts.
template <class Key>
void CpuBatchPass<Key>::countAlive(Part& part, std::size_t updates) const
{
    const auto changes = std::span(part.aliveToEnd).first(updates + 1);
    std::ranges::fill(changes, 0);
    for (const Key key : part.fresh) {
        ++changes[tagOf(key) - 1];
    }
    for (std::size_t update = updates; update-- > 0;) { // Backwards, so that each entry read has only births.
        changes[m_tables.freshDeaths[update + 1]] -= changes[update];
    }
    changes[0] += static_cast<std::uint32_t>(part.held.size());
    for (const Key key : part.held) {
        --changes[std::min<std::size_t>(m_tables.heldDeaths[stationOf(key)], updates)];
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
}

template class CpuBatchPass<EntryKey>;
template class CpuBatchPass<WideKey>;

} // namespace tidemark
