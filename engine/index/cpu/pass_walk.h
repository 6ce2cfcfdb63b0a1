#pragma once

#include "engine/index/pass_limits.h"
#include "engine/index/sorted_array.h"

#include <array>
#include <vector>

namespace tidemark {

/// The tables that all walks of one batch pass read.
struct PassTables {
    Quantiles quantiles;
    /// The quantiles' positions in a result, in ascending order of level.
    std::vector<std::size_t> ascending;
    /// For each station, the update at which its held readings die. All are neverDies between passes.
    std::vector<std::uint16_t> heldDeaths;
    /// For each tag, the update at which the fresh readings with that tag die.
    std::array<std::uint16_t, maxPassUpdates + 1> freshDeaths;
};

/// Merges one part of a batch pass, a tile at a time, and answers the ranks that fall in it.
template <class Key>
class PassWalk {
public:
    /// `aliveBefore` gives, for each update, how many readings in earlier parts are alive.
    PassWalk(const PassTables& tables, const IndexWork& work, std::span<const std::uint32_t> aliveBefore);

    /// One more key must be readable after each of `held` and `fresh`. Writes the keys that survive to `out`.
    void run(std::span<const Key> held, std::span<const Key> fresh, Key* out);

private:
    static constexpr std::uint32_t tileSize = 1024;
    static constexpr std::uint32_t strideSize = 32;

    /// How far the walk has come for one update.
    struct Progress {
        /// Readings in earlier tiles that are alive at this update.
        std::uint32_t passed = 0;
        std::uint32_t answered = 0;
        std::uint32_t nextRank = 0;
    };

    Key* tallyTile(std::uint32_t size, Key* out);
    void answerInTile();
    std::uint32_t selectInTile(std::uint16_t update, std::uint32_t rank) const;
    std::uint32_t nextRank(std::uint32_t answered, std::uint32_t held) const;

    const PassTables& m_tables;
    const IndexWork& m_work;
    std::array<Progress, maxPassUpdates> m_progress{};
    /// Births minus deaths in the tile, at each update.
    std::array<std::int32_t, maxPassUpdates + 1> m_changes{};
    std::array<Key, tileSize> m_tile{};
    std::array<Key, tileSize> m_survivors{};
    std::array<std::uint16_t, tileSize> m_births{};
    /// Death minus birth.
    std::array<std::uint16_t, tileSize> m_ages{};
};

} // namespace tidemark
