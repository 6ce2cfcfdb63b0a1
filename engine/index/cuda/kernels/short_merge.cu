#include "engine/index/cuda/kernels/short_merge.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/pass_update.cuh"
#include "engine/index/cuda/kernels/short_sort.cuh"

#include <cuda/std/limits>

namespace tidemark {
namespace {

constexpr std::uint32_t placeWarps = 16;

template <class Key>
__global__ void __launch_bounds__(tileThreads) expandSorted(const PassArrays<Key> pass, const PassUpdate* planned)
{
    __shared__ std::uint32_t words[sizeof(PassUpdate) / sizeof(std::uint32_t)];
    const std::uint32_t number = blockIdx.x;
    if (threadIdx.x < std::size(words)) { // Each load from the host crosses the bus, so only one warp makes it.
        words[threadIdx.x] = reinterpret_cast<const std::uint32_t*>(planned + number)[threadIdx.x];
    }
    __syncthreads();
    PassUpdate update;
    memcpy(&update, words, sizeof update);

    ValueKeyOf<Key> values[readingItems];
    fetchSorted<Key>(pass.readings + update.offset, update.count,
                     update.slot == noSlot ? nullptr : pass.slots + update.slot, values);
#pragma unroll
    for (std::uint32_t item = 0, i = threadIdx.x * readingItems; item < readingItems; ++item, ++i) {
        if (i < update.count) {
            pass.fresh.room[update.freshOffset + i] =
                keyOf<Key>(values[item], update.station << tagBits | (number + 1));
        }
        if (pass.medians != nullptr && i == update.count / 2) {
            pass.medians[number] = update.count > 0 ? valueOf(keyOf<Key>(values[item], 0))
                                                    : cuda::std::numeric_limits<NumberOf<Key>>::quiet_NaN();
        }
    }
    if (threadIdx.x == 0) {
        pass.updates[number] = update;
        noteDeaths(pass, update, number);
    }
}

/// A key's place in a merge is the number of keys before it. A block takes 32 keys of one update. Its first warp looks
/// them up in the index, and the other warps divide the other updates among them. Tags make the keys of different
/// updates distinct.
template <class Key>
__global__ void __launch_bounds__(placeWarps* warpThreads)
    placeFresh(const PassArrays<Key> pass, const Key* index, std::uint32_t held, Key* sorted)
{
    __shared__ std::uint32_t before[placeWarps][warpThreads];
    const PassUpdate update = pass.updates[blockIdx.y];
    if (blockIdx.x * warpThreads >= update.count) {
        return;
    }
    const std::uint32_t at = blockIdx.x * warpThreads + threadIdx.x;
    const Key key = pass.fresh.room[update.freshOffset + min(at, update.count - 1)];
    std::uint32_t count = 0;
    if (threadIdx.y == 0) {
        count = countBelow(index, held, key);
    } else {
        for (std::uint32_t run = threadIdx.y - 1; run < pass.updateCount; run += placeWarps - 1) {
            const PassUpdate& other = pass.updates[run];
            count += run == blockIdx.y ? at : countBelow(pass.fresh.room + other.freshOffset, other.count, key);
        }
    }
    before[threadIdx.y][threadIdx.x] = count;
    __syncthreads();
    if (threadIdx.y == 0 && at < update.count) {
        std::uint32_t amongFresh = 0;
        for (std::uint32_t warp = 1; warp < placeWarps; ++warp) {
            amongFresh += before[warp][threadIdx.x];
        }
        sorted[amongFresh] = key;
        pass.merged[amongFresh + count] = key;
    }
}

template <class Key>
__global__ void __launch_bounds__(tileThreads)
    placeHeld(const PassArrays<Key> pass, const Key* index, std::uint32_t held, const Key* sorted)
{
    const std::uint32_t at = blockIdx.x * tileThreads + threadIdx.x;
    if (at < held) {
        const Key key = index[at];
        pass.merged[at + countBelow(sorted, pass.mergedCount - held, key)] = key;
    }
}

} // namespace

template <class Key>
void launchExpandSorted(const PassArrays<Key>& pass, const PassUpdate* planned, cudaStream_t stream)
{
    expandSorted<<<pass.updateCount, tileThreads, 0, stream>>>(pass, planned);
    check(cudaGetLastError());
}

template <class Key>
void launchShortMerge(const PassArrays<Key>& pass, const Key* index, std::uint32_t held, Key* sorted,
                      cudaStream_t stream)
{
    const dim3 blocks(maxShortReadings / warpThreads, pass.updateCount);
    placeFresh<<<blocks, dim3(warpThreads, placeWarps), 0, stream>>>(pass, index, held, sorted);
    check(cudaGetLastError());
    placeHeld<<<piecesFor(held, tileThreads), tileThreads, 0, stream>>>(pass, index, held, sorted);
    check(cudaGetLastError());
}

template void launchExpandSorted(const PassArrays<EntryKey>&, const PassUpdate*, cudaStream_t);
template void launchExpandSorted(const PassArrays<WideKey>&, const PassUpdate*, cudaStream_t);
template void launchShortMerge(const PassArrays<EntryKey>&, const EntryKey*, std::uint32_t, EntryKey*, cudaStream_t);
template void launchShortMerge(const PassArrays<WideKey>&, const WideKey*, std::uint32_t, WideKey*, cudaStream_t);

} // namespace tidemark
