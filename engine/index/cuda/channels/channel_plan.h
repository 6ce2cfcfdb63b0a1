#pragma once

#include "engine/index/cuda/channels/channel_store.h"
#include "engine/index/cuda/channels/pass_cutter.h"
#include "engine/index/cuda/kernels/channel_kernels.h"
#include "engine/index/cuda/pinned_array.h"
#include "engine/index/pass_limits.h"

namespace tidemark {

/// The memory that each pass in flight needs for itself.
template <class Number>
struct ChannelPassMemory {
    /// The plan is the parts, their updates, the lists of pieces and any packed readings. It is uploaded in one copy.
    PinnedArray<std::byte> plan;
    DeviceArray<std::byte> planOnDevice;
    std::size_t planBytes = 0;
    /// Those that are uploaded in place.
    DeviceArray<Number> readings;
    /// Both have the rows of one cut after another.
    PinnedArray<Number> answers;
    PinnedArray<Number> medians;
};

/// Lays out a pass of many channels: it gives each part its share of the working memory, and each block its piece.
template <class Key>
class ChannelPlan {
public:
    using Number = NumberOf<Key>;

    ChannelPlan(DeviceResources& resources, ChannelStore<Key>& store) : m_resources(resources), m_store(store) {}

    /// Writes the plan into `memory`, and resizes the channels in the store to what they hold after the pass. If the
    /// readings are uploaded in place, `memory` must have room for them. What it returns is valid until the next call.
    ChannelPass<Key> plan(const PassCutter::Pass& pass, bool inPlace, ChannelPassMemory<Number>& memory);

private:
    /// How much of each array some parts take. Over the parts before one, that is where its share starts.
    struct Shares {
        std::size_t updates = 0;
        std::size_t fresh = 0;
        std::size_t merged = 0;
        std::size_t stations = 0;
        std::size_t tileCounts = 0;
        std::size_t groupCounts = 0;
        std::size_t pieces = 0;

        void add(const Cut& cut);
    };

    struct Move {
        typename ChannelStore<Key>::Room from;
        typename ChannelStore<Key>::Room to;
    };

    void makeRoom(std::span<const Cut> cuts, const Shares& all, ChannelPassMemory<Number>& memory);
    ChannelPart<Key> partFor(const Cut& cut, const Move& move, const Shares& before,
                             const ChannelPassMemory<Number>& memory) const;
    std::uint32_t planUpdates(const Cut& cut, std::optional<std::uint32_t> uploadedFrom, PassUpdate* planned);
    void listPieces(std::span<const Cut> cuts, Piece* onHost, const Piece* onDevice, ChannelPass<Key>& pass);

    DeviceResources& m_resources;
    ChannelStore<Key>& m_store;
    /// For each station, its next update in the cut that is being planned. All are neverDies between cuts.
    std::vector<std::uint16_t> m_nextUpdates;
    std::vector<Move> m_moves;
    std::vector<std::uint32_t> m_tilesInRound;
    /// The passes run one after another on one stream, so they share these.
    DeviceArray<Key> m_sorted;
    DeviceArray<Key> m_merged;
    DeviceArray<std::uint32_t> m_lives;
    DeviceArray<std::uint16_t> m_heldDeaths;
    DeviceArray<std::uint16_t> m_freshDeaths;
    DeviceArray<std::uint16_t> m_aliveInTile;
    DeviceArray<std::uint32_t> m_aliveInGroup;
};

} // namespace tidemark
