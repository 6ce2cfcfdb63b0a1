#include "engine/index/cuda/channels/channel_plan.h"

#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

std::uint32_t tilesOf(const Cut& cut)
{
    return piecesFor(cut.mergedCount(), tileSize);
}

std::uint32_t groupsOf(const Cut& cut)
{
    return piecesFor(tilesOf(cut), groupTiles);
}

std::uint32_t freshTilesOf(const Cut& cut)
{
    return (cut.freshCount + tileSize - 1) / tileSize;
}

/// An array within a plan, which has one copy on the host and one on the device.
template <class T>
struct Section {
    std::size_t offset;

    /// It starts at the plan's end, and moves that on.
    Section(std::size_t count, std::size_t& planBytes) : offset(std::exchange(planBytes, planBytes + count * sizeof(T)))
    {
    }

    T* in(std::byte* plan) const { return reinterpret_cast<T*>(plan + offset); }
};

template <class Number>
void packReadings(const Cut& cut, const PassUpdate* planned, Number* packed)
{
    for (const UpdateHeader& update : cut.updates()) {
        cut.part->batch.readingsOf(update).copyTo(std::span(packed + planned->offset, update.count));
        ++planned;
    }
}

} // namespace

template <class Key>
void ChannelPlan<Key>::Shares::add(const Cut& cut)
{
    updates += cut.count;
    fresh += cut.freshCount;
    merged += (std::size_t{cut.mergedCount()} + 3) / 4 * 4; // Lives are read four at a time.
    stations += cut.part->stations;
    tileCounts += std::size_t{tilesOf(cut)} * cut.count;
    groupCounts += std::size_t{groupsOf(cut)} * cut.count;
    pieces += cut.count + freshTilesOf(cut) + tilesOf(cut) + groupsOf(cut);
}

template <class Key>
ChannelPass<Key> ChannelPlan<Key>::plan(const PassCutter::Pass& pass, bool inPlace, ChannelPassMemory<Number>& memory)
{
    const NvtxRange range("plan");
    Shares all;
    for (const Cut& cut : pass.cuts) {
        all.add(cut);
    }
    static_assert(sizeof(ChannelPart<Key>) % sizeof(Number) == 0 && sizeof(PassUpdate) % sizeof(Number) == 0);
    memory.planBytes = 0;
    const Section<ChannelPart<Key>> parts(pass.cuts.size(), memory.planBytes);
    const Section<PassUpdate> updates(all.updates, memory.planBytes);
    const Section<Piece> pieces(all.pieces, memory.planBytes);
    const Section<Number> packed(inPlace ? 0 : all.fresh, memory.planBytes);
    makeRoom(pass.cuts, all, memory);
    std::byte* const host = memory.plan.data();
    std::byte* const device = memory.planOnDevice.data();

    ChannelPass<Key> launched;
    launched.parts = parts.in(device);
    Shares before;
    for (std::size_t i = 0; i < pass.cuts.size(); ++i) {
        const Cut& cut = pass.cuts[i];
        ChannelPart<Key> part = partFor(cut, m_moves[i], before, memory);
        part.pass.updates = updates.in(device) + before.updates;
        part.pass.readings = inPlace ? memory.readings.data() : packed.in(device) + before.fresh;
        parts.in(host)[i] = part;

        PassUpdate* const planned = updates.in(host) + before.updates;
        const std::uint32_t longest = planUpdates(cut, inPlace ? std::optional(pass.start) : std::nullopt, planned);
        if (!inPlace) {
            packReadings(cut, planned, packed.in(host) + before.fresh);
        }
        launched.longestUpdate = std::max(launched.longestUpdate, longest);
        launched.mostUpdates = std::max(launched.mostUpdates, cut.count);
        before.add(cut);
    }
    listPieces(pass.cuts, pieces.in(host), pieces.in(device), launched);
    return launched;
}

/// Any array may move as it grows, so all of them do before an address is taken.
template <class Key>
void ChannelPlan<Key>::makeRoom(std::span<const Cut> cuts, const Shares& all, ChannelPassMemory<Number>& memory)
{
    m_moves.clear();
    for (const Cut& cut : cuts) {
        const auto from = m_store.roomOf(cut.part->channel);
        m_moves.push_back({from, m_store.resize(cut.part->channel, cut.heldAfter(cut.count - 1))});
    }
    const Results& shape = *cuts.front().part->results;
    const auto awaitDevice = [this] { m_resources.awaitDevice(); };
    memory.plan.prepare(memory.planBytes, awaitDevice);
    memory.planOnDevice.prepare(memory.planBytes, m_resources);
    memory.answers.prepare(all.updates * shape.width, awaitDevice);
    memory.medians.prepare(all.updates, awaitDevice);
    m_sorted.prepare(all.fresh, m_resources);
    m_merged.prepare(all.merged, m_resources);
    m_lives.prepare(all.merged + tileSize, m_resources); // A search may read on to the end of a tile.
    m_heldDeaths.extend(all.stations, m_resources, neverDies & 0xff);
    m_freshDeaths.prepare(all.updates, m_resources);
    m_aliveInTile.prepare(all.tileCounts, m_resources);
    m_aliveInGroup.prepare(all.groupCounts, m_resources);
}

/// Sets every array except the updates and the readings.
template <class Key>
ChannelPart<Key> ChannelPlan<Key>::partFor(const Cut& cut, const Move& move, const Shares& before,
                                           const ChannelPassMemory<Number>& memory) const
{
    const Results& shape = *cut.part->results;
    ChannelPart<Key> part{
        .pass = {.updateCount = cut.count,
                 .fresh = {},
                 .heldDeaths = m_heldDeaths.data() + before.stations,
                 .freshDeaths = m_freshDeaths.data() + before.updates,
                 .merged = m_merged.data() + before.merged,
                 .mergedCount = cut.mergedCount(),
                 .lives = m_lives.data() + before.merged,
                 .aliveInTile = m_aliveInTile.data() + before.tileCounts,
                 .aliveInGroup = m_aliveInGroup.data() + before.groupCounts,
                 .answers = memory.answers.data() + before.updates * shape.width,
                 .medians = shape.stationMedians.empty() ? nullptr : memory.medians.data() + before.updates,
                 .survivors = move.to.keys()},
        .held = move.from.keys(),
        .sorted = m_sorted.data() + before.fresh,
        .mergeRounds = mergeRoundsFor(cut.freshCount)};
    part.pass.fresh = {part.freshBefore(part.mergeRounds + 1), cut.freshCount};
    return part;
}

/// Packed readings lie as their keys will. Returns the length of the longest update.
template <class Key>
std::uint32_t ChannelPlan<Key>::planUpdates(const Cut& cut, std::optional<std::uint32_t> uploadedFrom,
                                            PassUpdate* planned)
{
    const std::span<const UpdateHeader> updates = cut.updates();
    m_nextUpdates.resize(std::max(m_nextUpdates.size(), cut.part->stations), neverDies);
    std::uint32_t freshOffset = cut.freshCount;
    std::uint32_t longest = 0;
    for (std::uint32_t number = cut.count; number-- > 0;) {
        const UpdateHeader& header = updates[number];
        const std::uint16_t next = std::exchange(m_nextUpdates[header.station], static_cast<std::uint16_t>(number));
        freshOffset -= header.count;
        planned[number] = {.station = header.station,
                           .count = header.count,
                           .offset = uploadedFrom ? header.offset - *uploadedFrom : freshOffset,
                           .freshOffset = freshOffset,
                           .heldAfter = cut.heldAfter(number),
                           .stationCount = header.count,
                           .death = std::min(next, static_cast<std::uint16_t>(cut.count))};
        longest = std::max(longest, header.count);
    }
    for (std::uint32_t number = 0; number < cut.count; ++number) {
        planned[number].firstOfStation = std::exchange(m_nextUpdates[updates[number].station], neverDies) == number;
    }
    return longest;
}

template <class Key>
void ChannelPlan<Key>::listPieces(std::span<const Cut> cuts, Piece* onHost, const Piece* onDevice,
                                  ChannelPass<Key>& pass)
{
    std::uint32_t listed = 0;
    const auto list = [&](const auto& piecesOf) {
        const std::uint32_t first = listed;
        for (std::uint32_t part = 0; part < cuts.size(); ++part) {
            for (std::uint32_t number = 0, count = piecesOf(cuts[part]); number < count; ++number) {
                onHost[listed++] = {part, number};
            }
        }
        return Pieces{onDevice + first, listed - first};
    };

    m_tilesInRound.resize(mergeRoundsFor(std::ranges::max(cuts, {}, &Cut::freshCount).freshCount));
    for (std::size_t rounds = m_tilesInRound.size() + 1; rounds-- > 0;) {
        list([rounds](const Cut& cut) { return mergeRoundsFor(cut.freshCount) == rounds ? freshTilesOf(cut) : 0; });
        if (rounds > 0) {
            m_tilesInRound[rounds - 1] = listed;
        }
    }
    pass.freshTiles = {onDevice, listed};
    pass.tilesInRound = m_tilesInRound;
    pass.updates = list([](const Cut& cut) { return cut.count; });
    pass.tiles = list(tilesOf);
    pass.groups = list(groupsOf);
}

template class ChannelPlan<EntryKey>;
template class ChannelPlan<WideKey>;

} // namespace tidemark
