#pragma once

#include "engine/index/cuda/kernels/batch_kernels.h"
#include "engine/index/cuda/kernels/tile_shape.h"

#include <bit>
#include <span>

namespace tidemark {

/// How often sorted tiles must be merged in pairs until these keys are one run.
constexpr std::uint32_t mergeRoundsFor(std::uint32_t keys)
{
    return static_cast<std::uint32_t>(std::bit_width(piecesFor(keys, tileSize) - 1));
}

/// One channel's share of a pass, which is a batch pass over that channel's own array. Its merged keys and their lives
/// are not padded to whole tiles, and it has no slots and no early deaths.
template <class Key>
struct ChannelPart {
    PassArrays<Key> pass;
    /// The channel's keys before the pass. They may lie where any part's survivors will.
    const Key* held = nullptr;
    /// Room for the fresh keys.
    Key* sorted = nullptr;
    std::uint32_t mergeRounds = 0;

    constexpr std::uint32_t heldCount() const { return pass.mergedCount - pass.fresh.count; }
    /// The fresh keys go back and forth between two arrays, and end in `sorted`. This is where they lie when so many
    /// steps of the sort are still to come.
    constexpr Key* freshBefore(std::uint32_t steps) const { return steps % 2 == 0 ? sorted : pass.merged; }
};

/// What one block works on: an update, a tile or a group of tiles, by its number within a part.
struct Piece {
    std::uint32_t part = 0;
    std::uint32_t number = 0;
};

struct Pieces {
    const Piece* list = nullptr;
    std::uint32_t count = 0;
};

/// The passes of many channels, which share their launches. The parts and the pieces are on the device.
template <class Key>
struct ChannelPass {
    const ChannelPart<Key>* parts = nullptr;
    Pieces updates;
    /// Those of the parts with the most merge rounds come first.
    Pieces freshTiles;
    /// On the host: how many of the fresh tiles take part in each merge round.
    std::span<const std::uint32_t> tilesInRound;
    Pieces tiles;
    Pieces groups;
    std::uint32_t longestUpdate = 0;
    std::uint32_t mostUpdates = 0;
};

/// Does for each part what launchExpand does, sorts its fresh keys, and merges them with its held ones.
template <class Key>
void launchChannelMerge(const ChannelPass<Key>& pass, cudaStream_t stream);
/// These do for each part what launchAnswer and launchKeepSurvivors do.
template <class Key>
void launchChannelAnswer(const ChannelPass<Key>& pass, const Quantiles& quantiles, cudaStream_t stream);
template <class Key>
void launchChannelSurvivors(const ChannelPass<Key>& pass, cudaStream_t stream);

} // namespace tidemark
