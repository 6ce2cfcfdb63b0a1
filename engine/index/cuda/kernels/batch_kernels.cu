#include "engine/index/cuda/kernels/batch_kernels.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/pass_steps.cuh"

namespace tidemark {
namespace {

template <class Key>
__global__ void __launch_bounds__(mostExpandThreads, 2) expand(const PassArrays<Key> pass)
{
    expandUpdate(pass, blockIdx.x);
}

/// Leaves each death in its key's place among the lives, for countAlive. All other places are greater than any death.
template <class Key>
__global__ void __launch_bounds__(tileThreads) placeEarlyDeaths(const PassArrays<Key> pass)
{
    if (const std::uint32_t i = blockIdx.x * tileThreads + threadIdx.x; i < pass.earlyDeathCount) {
        const EarlyDeath<Key> death = pass.earlyDeaths[i];
        pass.lives[countBelow<Key>(pass.merged, pass.mergedCount, death.first) + death.skipped] = death.update;
    }
}

template <class Key, bool HasEarlyDeaths>
__global__ void __launch_bounds__(tileThreads) countAlive(const PassArrays<Key> pass)
{
    countAliveInTile<HasEarlyDeaths, true>(pass, blockIdx.x);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) sumGroups(const PassArrays<Key> pass, std::uint32_t tiles)
{
    sumGroup(pass, blockIdx.x, tiles);
}

template <class Key>
__global__ void selectQuantiles(const PassArrays<Key> pass, const __grid_constant__ Quantiles quantiles)
{
    selectQuantilesAt(pass, blockIdx.x, quantiles);
}

template <class Key>
__global__ void __launch_bounds__(tileThreads) keepSurvivors(const PassArrays<Key> pass)
{
    keepSurvivorsOfTile(pass, blockIdx.x);
}

} // namespace

template <class Key>
void launchExpand(const PassArrays<Key>& pass, std::uint32_t longestUpdate, cudaStream_t stream)
{
    const std::uint32_t threads = expandThreadsFor(longestUpdate);
    expand<<<dim3(pass.updateCount, piecesFor(longestUpdate, readingsPerExpandBlock)), threads, 0, stream>>>(pass);
    check(cudaGetLastError());
}

template <class Key>
void launchAnswer(const PassArrays<Key>& pass, const Quantiles& quantiles, cudaStream_t stream)
{
    const std::uint32_t tiles = piecesFor(pass.mergedCount, tileSize);
    if (pass.earlyDeathCount > 0) {
        check(cudaMemsetAsync(pass.lives, 0xff, pass.mergedCount * sizeof(std::uint32_t), stream));
        placeEarlyDeaths<<<piecesFor(pass.earlyDeathCount, tileThreads), tileThreads, 0, stream>>>(pass);
        check(cudaGetLastError());
        countAlive<Key, true><<<tiles, tileThreads, 0, stream>>>(pass);
    } else {
        countAlive<Key, false><<<tiles, tileThreads, 0, stream>>>(pass);
    }
    check(cudaGetLastError());
    const dim3 sums(piecesFor(tiles, groupTiles), piecesFor(pass.updateCount, tileThreads));
    sumGroups<<<sums, tileThreads, 0, stream>>>(pass, tiles);
    check(cudaGetLastError());
    selectQuantiles<<<pass.updateCount, quantiles.size() * warpThreads, 0, stream>>>(pass, quantiles);
    check(cudaGetLastError());
}

template <class Key>
void launchKeepSurvivors(const PassArrays<Key>& pass, cudaStream_t stream)
{
    keepSurvivors<<<piecesFor(pass.mergedCount, tileSize), tileThreads, 0, stream>>>(pass);
    check(cudaGetLastError());
}

template void launchExpand(const PassArrays<EntryKey>&, std::uint32_t, cudaStream_t);
template void launchExpand(const PassArrays<WideKey>&, std::uint32_t, cudaStream_t);
template void launchAnswer(const PassArrays<EntryKey>&, const Quantiles&, cudaStream_t);
template void launchAnswer(const PassArrays<WideKey>&, const Quantiles&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<EntryKey>&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<WideKey>&, cudaStream_t);

} // namespace tidemark
