#pragma once

#include "pass_limits.h"
#include "pass_plan.h"
#include "sorted_index.h"

#include <array>
#include <vector>

namespace tidemark {

/// Answers every update of a pass in one walk over the index merged with the pass's readings, a tile at a time.
class CpuBatchPass {
public:
    explicit CpuBatchPass(const Quantiles& quantiles);

    /// `held` and `fresh` are sorted and each followed by endKey. `out` has room for one key more than survives.
    void run(const IndexWork& work, std::size_t stations, const EntryKey* held, std::span<const EntryKey> fresh,
             EntryKey* out);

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

    void begin(const IndexWork& work, std::size_t stations);
    EntryKey* tallyTile(std::uint32_t size, std::uint16_t updates, EntryKey* out);
    void answerInTile(const IndexWork& work);
    std::uint32_t selectInTile(std::uint16_t update, std::uint32_t rank) const;
    std::uint32_t nextRank(std::uint32_t answered, std::uint32_t held) const;

    Quantiles m_quantiles;
    std::vector<std::size_t> m_ascending;
    PassPlan m_plan;
    /// By station: when the readings it has in the index die. neverDies between passes.
    std::vector<std::uint16_t> m_heldDeaths;
    /// By tag: when the pass's own readings die.
    std::array<std::uint16_t, maxPassUpdates + 1> m_freshDeaths{};
    std::array<Progress, maxPassUpdates> m_progress{};
    /// Births minus deaths in the tile, at each update.
    std::array<std::int32_t, maxPassUpdates + 1> m_changes{};
    std::array<EntryKey, tileSize> m_tile{};
    std::array<std::uint16_t, tileSize> m_births{};
    /// Death minus birth.
    std::array<std::uint16_t, tileSize> m_ages{};
};

} // namespace tidemark
