#include "cpu_batch_pass.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace tidemark {

CpuBatchPass::CpuBatchPass(const Quantiles& quantiles) : m_quantiles(quantiles), m_ascending(quantiles.size())
{
    std::iota(m_ascending.begin(), m_ascending.end(), 0);
    std::ranges::sort(m_ascending, {}, [&](std::size_t which) { return quantiles.level(which); });
}

void CpuBatchPass::run(const IndexWork& work, std::size_t stations, const EntryKey* held,
                       std::span<const EntryKey> fresh, EntryKey* out)
{
    begin(work, stations);
    const EntryKey* next = fresh.data();
    for (std::size_t left = work.heldBefore + fresh.size(); left > 0;) {
        const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(left, tileSize));
        for (std::uint32_t i = 0; i < size; ++i) {
            const auto heldFirst = static_cast<std::size_t>(*held < *next);
            m_tile[i] = std::min(*held, *next);
            held += heldFirst;
            next += 1 - heldFirst;
        }
        out = tallyTile(size, static_cast<std::uint16_t>(work.size()), out);
        answerInTile(work);
        left -= size;
    }
    for (const UpdateHeader& update : work.batch.updates) {
        m_heldDeaths[update.station] = neverDies;
    }
}

void CpuBatchPass::begin(const IndexWork& work, std::size_t stations)
{
    m_heldDeaths.resize(stations, neverDies);
    for (const PassPlan::Lifetime& life : m_plan.plan(work.batch.updates)) {
        m_freshDeaths[life.update + 1] = life.death;
        if (life.firstOfStation) {
            m_heldDeaths[work.batch.updates[life.update].station] = life.update;
        }
        m_progress[life.update] = {0, 0, nextRank(0, work.heldAfter[life.update])};
    }
}

/// Notes the lifetime of each of the tile's readings, and writes those that outlive the pass to `out`.
EntryKey* CpuBatchPass::tallyTile(std::uint32_t size, std::uint16_t updates, EntryKey* out)
{
    std::fill_n(m_changes.begin(), updates + 1, 0);
    for (std::uint32_t i = 0; i < size; ++i) {
        const EntryKey key = m_tile[i];
        const std::uint32_t tag = tagOf(key);
        // Chosen by arithmetic: held and fresh readings alternate at random, so a branch would be mispredicted.
        const auto isFresh = static_cast<std::uint32_t>(tag != 0);
        const std::uint32_t birth = tag - isFresh;
        const std::uint32_t heldDeath = std::min(m_heldDeaths[stationOf(key)], updates);
        const std::uint32_t death = m_freshDeaths[tag] | (heldDeath & (isFresh - 1));
        m_births[i] = static_cast<std::uint16_t>(birth);
        m_ages[i] = static_cast<std::uint16_t>(death - birth);
        ++m_changes[birth];
        --m_changes[death];
        *out = withoutTag(key);
        out += death == updates ? 1 : 0;
    }
    std::fill(m_ages.begin() + size, m_ages.end(), 0);
    return out;
}

void CpuBatchPass::answerInTile(const IndexWork& work)
{
    std::uint32_t alive = 0;
    for (std::size_t update = 0; update < work.size(); ++update) {
        alive += m_changes[update];
        Progress& progress = m_progress[update];
        while (progress.nextRank < progress.passed + alive) {
            const std::uint32_t at =
                selectInTile(static_cast<std::uint16_t>(update), progress.nextRank - progress.passed);
            work.values[update * m_quantiles.size() + m_ascending[progress.answered]] = valueOf(m_tile[at]);
            progress.nextRank = nextRank(++progress.answered, work.heldAfter[update]);
        }
        progress.passed += alive;
    }
}

/// The position in the tile of the reading that has this rank among those alive at `update`.
std::uint32_t CpuBatchPass::selectInTile(std::uint16_t update, std::uint32_t rank) const
{
    const auto aliveAt = [&](std::size_t i) {
        return static_cast<std::uint16_t>(static_cast<std::uint16_t>(update - m_births[i]) < m_ages[i]);
    };
    std::size_t at = 0;
    for (;; at += strideSize) {
        std::uint16_t alive = 0;
#pragma GCC unroll 1 // GCC vectorises this loop only if it has not unrolled it first.
        for (std::size_t i = 0; i < strideSize; ++i) {
            alive = static_cast<std::uint16_t>(alive + aliveAt(at + i));
        }
        if (alive > rank) {
            break;
        }
        rank -= alive;
    }
    for (std::uint32_t seen = aliveAt(at); seen <= rank; seen += aliveAt(at)) {
        ++at;
    }
    return static_cast<std::uint32_t>(at);
}

std::uint32_t CpuBatchPass::nextRank(std::uint32_t answered, std::uint32_t held) const
{
    return held == 0 || answered == m_quantiles.size() ? std::numeric_limits<std::uint32_t>::max()
                                                       : m_quantiles.rank(m_ascending[answered], held);
}

} // namespace tidemark
