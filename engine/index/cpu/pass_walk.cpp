#include "engine/index/cpu/pass_walk.h"

#include "engine/index/cpu/run.h"

#include <algorithm>
#include <limits>

namespace tidemark {

template <class Key>
PassWalk<Key>::PassWalk(const PassTables& tables, const IndexWork& work, std::span<const std::uint32_t> aliveBefore)
    : m_tables(tables), m_work(work)
{
    for (std::size_t update = 0; update < work.size(); ++update) {
        Progress& progress = m_progress[update];
        progress = {aliveBefore[update], 0, nextRank(0, work.heldAfter[update])};
        while (progress.nextRank < progress.passed) {
            progress.nextRank = nextRank(++progress.answered, work.heldAfter[update]);
        }
    }
}

template <class Key>
void PassWalk<Key>::run(std::span<const Key> held, std::span<const Key> fresh, Key* out)
{
    const Key* nextHeld = held.data();
    const Key* nextFresh = fresh.data();
    for (std::size_t left = held.size() + fresh.size(); left > 0;) {
        const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(left, tileSize));
        for (std::uint32_t i = 0; i < size; ++i) {
            const auto heldFirst = static_cast<std::size_t>(*nextHeld < *nextFresh);
            m_tile[i] = lesserKey(*nextHeld, *nextFresh);
            nextHeld += heldFirst;
            nextFresh += 1 - heldFirst;
        }
        out = tallyTile(size, out);
        answerInTile();
        left -= size;
    }
}

/// Records the lifetime of each reading in the tile, and writes the readings that outlive the pass to `out`.
template <class Key>
Key* PassWalk<Key>::tallyTile(std::uint32_t size, Key* out)
{
    const auto updates = static_cast<std::uint16_t>(m_work.size());
    std::size_t survivors = 0;
    std::fill_n(m_changes.begin(), updates + 1, 0);
    for (std::uint32_t i = 0; i < size; ++i) {
        const Key key = m_tile[i];
        const std::uint32_t tag = tagOf(key);
        // Chosen by arithmetic: held and fresh readings alternate at random, so a branch would be mispredicted.
        const auto isFresh = static_cast<std::uint32_t>(tag != 0);
        const std::uint32_t birth = tag - isFresh;
        const std::uint32_t heldDeath = std::min(m_tables.heldDeaths[stationOf(key)], updates);
        const std::uint32_t death = m_tables.freshDeaths[tag] | (heldDeath & (isFresh - 1));
        m_births[i] = static_cast<std::uint16_t>(birth);
        m_ages[i] = static_cast<std::uint16_t>(death - birth);
        ++m_changes[birth];
        --m_changes[death];
        m_survivors[survivors] = withoutTag(key); // Buffered, since out's next place may belong to another part.
        survivors += death == updates ? 1 : 0;
    }
    std::fill(m_ages.begin() + size, m_ages.end(), 0);
    return std::copy_n(m_survivors.begin(), survivors, out);
}

template <class Key>
void PassWalk<Key>::answerInTile()
{
    std::uint32_t alive = 0;
    for (std::size_t update = 0; update < m_work.size(); ++update) {
        alive += m_changes[update];
        Progress& progress = m_progress[update];
        while (progress.nextRank < progress.passed + alive) {
            const std::uint32_t at =
                selectInTile(static_cast<std::uint16_t>(update), progress.nextRank - progress.passed);
            m_work.values<NumberOf<Key>>()[update * m_tables.quantiles.size() + m_tables.ascending[progress.answered]] =
                valueOf(m_tile[at]);
            progress.nextRank = nextRank(++progress.answered, m_work.heldAfter[update]);
        }
        progress.passed += alive;
    }
}

/// The position in the tile of the reading that has this rank among those alive at `update`.
template <class Key>
std::uint32_t PassWalk<Key>::selectInTile(std::uint16_t update, std::uint32_t rank) const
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

template <class Key>
std::uint32_t PassWalk<Key>::nextRank(std::uint32_t answered, std::uint32_t held) const
{
    return held == 0 || answered == m_tables.quantiles.size()
               ? std::numeric_limits<std::uint32_t>::max()
               : m_tables.quantiles.rank(m_tables.ascending[answered], held);
}

template class PassWalk<EntryKey>;
template class PassWalk<WideKey>;

} // namespace tidemark
