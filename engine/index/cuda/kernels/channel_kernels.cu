#include "engine/index/cuda/kernels/channel_kernels.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/pass_steps.cuh"
#include "engine/index/cuda/kernels/tile_merge.cuh"

namespace tidemark {
namespace {

/// The part is a copy, so that the block's stores do not make it load the part's pointers again.
template <class Key>
struct BlockWork {
    ChannelPart<Key> part;
    std::uint32_t number;
};

template <class Key>
__device__ BlockWork<Key> workOfBlock(const ChannelPart<Key>* parts, const Piece* pieces)
{
    const Piece piece = pieces[blockIdx.x];
    return {parts[piece.part], piece.number};
}

template <class Key>
__global__ void __launch_bounds__(mostExpandThreads, 2) expandParts(const ChannelPart<Key>* parts, const Piece* updates)
{
    const auto [part, update] = workOfBlock(parts, updates);
    expandUpdate(part.pass, update);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) sortFreshTiles(const ChannelPart<Key>* parts, const Piece* tiles)
{
    const auto [part, tile] = workOfBlock(parts, tiles);
    const FreshKeys<Key> fresh = part.pass.fresh;
    const std::uint32_t first = tile * tileSize;
    sortTile([=](std::uint32_t at) { return fresh(first + at); }, min(tileSize, fresh.count - first),
             part.freshBefore(part.mergeRounds) + first);
}

/// Before round r, each part's fresh keys are sorted in runs of 2^r tiles.
template <class Key>
__global__ void __launch_bounds__(tileThreads)
    mergeFreshRuns(const ChannelPart<Key>* parts, const Piece* tiles, std::uint32_t round)
{
    const auto [part, tile] = workOfBlock(parts, tiles);
    const std::uint32_t run = tileSize << round;
    const std::uint32_t first = tile * tileSize & ~(2 * run - 1);
    const std::uint32_t rest = part.pass.fresh.count - first;
    const SortedRun<Key> left{part.freshBefore(part.mergeRounds - round) + first, min(run, rest)};
    const SortedRun<Key> right{left.keys + left.count, min(run, rest - left.count)};
    mergeTile(left, right, tile * tileSize - first, part.freshBefore(part.mergeRounds - round - 1) + first);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) mergeWithHeld(const ChannelPart<Key>* parts, const Piece* tiles)
{
    const auto [part, tile] = workOfBlock(parts, tiles);
    mergeTile<Key>({part.held, part.heldCount()}, {part.sorted, part.pass.fresh.count}, tile * tileSize,
                   part.pass.merged);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) countAliveInParts(const ChannelPart<Key>* parts, const Piece* tiles)
{
    const auto [part, tile] = workOfBlock(parts, tiles);
    countAliveInTile<false, false>(part.pass, tile);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) sumGroupsOfParts(const ChannelPart<Key>* parts, const Piece* groups)
{
    const auto [part, group] = workOfBlock(parts, groups);
    sumGroup(part.pass, group, piecesFor(part.pass.mergedCount, tileSize));
}

/// The search in a part's last tile may read the next part's lives. They lie after the rank, so they change nothing.
template <class Key>
__global__ void selectInParts(const ChannelPart<Key>* parts, const Piece* updates,
                              const __grid_constant__ Quantiles quantiles)
{
    const auto [part, update] = workOfBlock(parts, updates);
    selectQuantilesAt(part.pass, update, quantiles);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) keepSurvivorsOfParts(const ChannelPart<Key>* parts, const Piece* tiles)
{
    const auto [part, tile] = workOfBlock(parts, tiles);
    keepSurvivorsOfTile(part.pass, tile);
}

} // namespace

template <class Key>
void launchChannelMerge(const ChannelPass<Key>& pass, cudaStream_t stream)
{
    const dim3 updates(pass.updates.count, piecesFor(pass.longestUpdate, readingsPerExpandBlock));
    expandParts<<<updates, expandThreadsFor(pass.longestUpdate), 0, stream>>>(pass.parts, pass.updates.list);
    check(cudaGetLastError());
    if (pass.freshTiles.count > 0) {
        sortFreshTiles<<<pass.freshTiles.count, tileThreads, 0, stream>>>(pass.parts, pass.freshTiles.list);
        check(cudaGetLastError());
    }
    for (std::uint32_t round = 0; round < pass.tilesInRound.size(); ++round) {
        mergeFreshRuns<<<pass.tilesInRound[round], tileThreads, 0, stream>>>(pass.parts, pass.freshTiles.list, round);
        check(cudaGetLastError());
    }
    mergeWithHeld<<<pass.tiles.count, tileThreads, 0, stream>>>(pass.parts, pass.tiles.list);
    check(cudaGetLastError());
}

template <class Key>
void launchChannelAnswer(const ChannelPass<Key>& pass, const Quantiles& quantiles, cudaStream_t stream)
{
    countAliveInParts<<<pass.tiles.count, tileThreads, 0, stream>>>(pass.parts, pass.tiles.list);
    check(cudaGetLastError());
    const dim3 sums(pass.groups.count, piecesFor(pass.mostUpdates, tileThreads));
    sumGroupsOfParts<<<sums, tileThreads, 0, stream>>>(pass.parts, pass.groups.list);
    check(cudaGetLastError());
    const std::uint32_t threads = quantiles.size() * warpThreads;
    selectInParts<<<pass.updates.count, threads, 0, stream>>>(pass.parts, pass.updates.list, quantiles);
    check(cudaGetLastError());
}

template <class Key>
void launchChannelSurvivors(const ChannelPass<Key>& pass, cudaStream_t stream)
{
    keepSurvivorsOfParts<<<pass.tiles.count, tileThreads, 0, stream>>>(pass.parts, pass.tiles.list);
    check(cudaGetLastError());
}

template void launchChannelMerge(const ChannelPass<EntryKey>&, cudaStream_t);
template void launchChannelAnswer(const ChannelPass<EntryKey>&, const Quantiles&, cudaStream_t);
template void launchChannelSurvivors(const ChannelPass<EntryKey>&, cudaStream_t);
template void launchChannelMerge(const ChannelPass<WideKey>&, cudaStream_t);
template void launchChannelAnswer(const ChannelPass<WideKey>&, const Quantiles&, cudaStream_t);
template void launchChannelSurvivors(const ChannelPass<WideKey>&, cudaStream_t);

} // namespace tidemark
